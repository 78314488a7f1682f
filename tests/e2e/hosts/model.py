"""A scripted model that speaks the Responses API: model.py LOG_FOLDER READY_FILE PORT COMMAND...

Each turn has the agent run the next command. The turn after the last says "All done."
"""

import json
import sys
from functools import partial
from pathlib import Path

from sinks import serve_stream
from web import Handler


def next_item(commands, conversation):
    turn = sum(item.get("type") == "function_call_output" for item in conversation)
    if turn == len(commands):
        text = {"type": "output_text", "text": "All done."}
        return {"type": "message", "role": "assistant", "content": [text]}
    arguments = json.dumps({"cmd": commands[turn], "login": False})
    return {
        "type": "function_call",
        "call_id": f"call{turn}",
        "name": "exec_command",
        "arguments": arguments,
    }


class Model(Handler):
    def __init__(self, commands, connection, log):
        self.commands = commands
        super().__init__(connection, log)

    def do_POST(self):
        item = next_item(self.commands, json.loads(self.read_body())["input"])
        events = [
            {"type": "response.created", "response": {"id": "scripted"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "scripted"}},
        ]
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.reply(stream, "text/event-stream")


def main(folder, ready, port, *commands):
    serve_stream(folder, "model", ("127.0.0.1", int(port)), partial(Model, commands))
    Path(ready).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
