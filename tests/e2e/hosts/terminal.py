"""Runs a command on a new terminal: terminal.py [AWAITED TYPED]... -- COMMAND [ARG]...

Waits for each text in turn and types the next. Prints the screen, and exits as the command did.
In place of typing, "resize ROWS COLUMNS" changes the terminal's size.
"""

import os
import pty
import signal
import sys
import termios

PATIENCE_SECONDS = 20
ROWS, COLUMNS = 31, 97


def read_screen(terminal):
    try:
        data = os.read(terminal, 4096)
    except OSError:
        return b""  # Linux reports the hang-up as an error.
    os.write(sys.stdout.fileno(), data.replace(b"\r", b""))
    return data


def main(*arguments):
    split = arguments.index("--")
    dialogue = [text.encode() for text in arguments[:split]]
    command = arguments[split + 1:]

    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(0, (ROWS, COLUMNS))
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(command[0], command)

    signal.alarm(PATIENCE_SECONDS)
    unread = b""
    for awaited, typed in zip(dialogue[::2], dialogue[1::2]):
        while awaited not in unread:
            unread += read_screen(terminal) or sys.exit(f"never saw {awaited}")
        unread = unread.split(awaited, 1)[1]
        if typed.startswith(b"resize "):
            termios.tcsetwinsize(terminal, tuple(map(int, typed.split()[1:])))
        else:
            os.write(terminal, typed)
    while read_screen(terminal):
        pass

    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    sys.exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main(*sys.argv[1:])
