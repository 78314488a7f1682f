"""A package registry that serves a folder: registry.py LOG_FOLDER READY_FILE ADDRESS PORT FOLDER"""

import sys
from functools import partial
from pathlib import Path

from sinks import serve_stream
from web import Site


class Registry(Site):
    def __init__(self, root, connection, log):
        self.root = root
        super().__init__(connection, log)

    def do_GET(self):
        file = Path(self.root, self.path.strip("/"))
        if not file.is_file():
            return self.send_error(404)
        self.reply(file.read_bytes(), "text/html" if file.parent.name == "simple" else "text/plain")


def main(folder, ready, address, port, root):
    serve_stream(folder, "registry", (address, int(port)), partial(Registry, root))
    Path(ready).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
