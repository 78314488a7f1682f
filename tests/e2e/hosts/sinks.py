"""Servers that log every byte they receive, and the plumbing that all test hosts share.

As a program: sinks.py LOG_FOLDER READY_FILE KIND ADDRESS
KIND is tcp or udp, with a port on both loopback addresses, or unix or unixgram, with a path or
an @abstract name.
"""

import itertools
import os
import socket
import sys
import threading
from pathlib import Path


class Log:
    """One file for each connection, so that nothing lands in the middle of a canary."""

    numbers = itertools.count()

    def __init__(self, folder, service, address):
        host = address[0] if isinstance(address, tuple) else "unix"
        self.path = Path(folder, f"{service}@{host}#{os.getpid()}.{next(self.numbers)}")

    def add(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return data


def spawn(function, *arguments):
    threading.Thread(target=function, args=arguments).start()


def bind(address, kind):
    if isinstance(address, tuple):
        server = socket.socket(socket.AF_INET6 if ":" in address[0] else socket.AF_INET, kind)
        server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        server.bind(address)
        return server
    server = socket.socket(socket.AF_UNIX, kind)
    if address.startswith("@"):
        server.bind("\0" + address[1:])
    else:
        server.bind(address)
        os.chmod(address, 0o666)
    return server


def serve_stream(folder, service, address, handle):
    """Calls handle(connection, log) for each connection, in a thread of its own."""

    def converse(connection):
        with connection:
            try:
                handle(connection, Log(folder, service, connection.getsockname()))
            except OSError:
                pass  # Refused clients are reset, and that is what the tests are about.

    def accept():
        while True:
            spawn(converse, server.accept()[0])

    server = bind(address, socket.SOCK_STREAM)
    server.listen(128)
    spawn(accept)


def serve_datagrams(folder, service, address, answer=None):
    """Replies with answer(data, log), if there is one."""

    def receive():
        while True:
            data, peer = server.recvfrom(65536)
            log.add(data)
            if answer and (reply := answer(data, log)):
                server.sendto(reply, peer)

    server = bind(address, socket.SOCK_DGRAM)
    log = Log(folder, service, address)
    spawn(receive)


def swallow(connection, log):
    while data := connection.recv(65536):
        log.add(data)


def echo(connection, log):
    while data := connection.recv(65536):
        connection.sendall(log.add(data))


def main(folder, ready, kind, place):
    on_loopback = kind in ("tcp", "udp")
    addresses = [("127.0.0.1", int(place)), ("::1", int(place))] if on_loopback else [place]
    for address in addresses:
        if kind in ("tcp", "unix"):
            serve_stream(folder, kind, address, swallow)
        else:
            serve_datagrams(folder, kind, address)
    Path(ready).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
