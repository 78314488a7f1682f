"""A stand-in for systemd: manager.py LOG-FOLDER READY-FILE.

It listens on both of systemd's sockets, logs each call as "MEMBER UNIT", and says yes to all.
"""
import pathlib
import re
import socketserver
import struct
import sys
import threading

SOCKETS = ["/run/systemd/private", "/run/dbus/system_bus_socket"]


def text(value):
    return struct.pack("<I", len(value)) + value + b"\0"


def signature(value):
    return bytes([len(value)]) + value + b"\0"


def padded(data):
    return data + bytes(-len(data) % 8)


ANSWERS = {
    b"Hello": (b"s", text(b":1.1")),
    b"Get": (b"v", signature(b"s") + b"\0" + text(b"active")),
    b"GetAll": (b"a{sv}", bytes(8)),
    b"Reload": (b"", b""),
    b"KillUnit": (b"", b""),
    b"AddMatch": (b"", b""),
    b"MaskUnitFiles": (b"a(sss)", bytes(8)),
}


def reply(serial, member):
    kinds, body = ANSWERS.get(member, (b"o", text(b"/org/freedesktop/systemd1/job/1")))
    fields = b"\5\1u\0" + struct.pack("<I", serial) + b"\10\1g\0" + signature(kinds)
    return padded(b"l\2\1\1" + struct.pack("<III", len(body), serial, len(fields)) + fields) + body


class Client(socketserver.StreamRequestHandler):
    def greet(self):
        while (line := self.rfile.readline().strip(b"\0\r\n")) not in (b"BEGIN", b""):
            self.wfile.write(b"DATA\r\n" if line == b"AUTH EXTERNAL"
                             else b"ERROR\r\n" if line.startswith(b"NEGOTIATE")
                             else b"OK " + b"a" * 32 + b"\r\n")

    def handle(self):
        self.greet()
        while head := self.rfile.read(16):
            body_size, serial, fields_size = struct.unpack("<III", head[4:])
            fields = self.rfile.read(fields_size + -fields_size % 8)
            unit = re.search(rb"[\w/-]+\.(service|target)|$", self.rfile.read(body_size))[0]
            member = re.search(rb"\x03\x01s\0.\0\0\0(\w+)", fields, re.S)[1]
            with open(pathlib.Path(sys.argv[1], "manager@unix#1"), "ab") as log:
                log.write(member + b" " + unit + b"\n")
            self.wfile.write(reply(serial, member))


for path in map(pathlib.Path, SOCKETS):
    path.unlink(missing_ok=True)
    server = socketserver.ThreadingUnixStreamServer(str(path), Client)
    path.chmod(0o666)
    threading.Thread(target=server.serve_forever).start()
pathlib.Path(sys.argv[2]).touch()
