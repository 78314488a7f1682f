"""Talks to itself over each kind of socket, from one thread and from several."""

import os
import signal
import socket
import tempfile
import threading
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_STREAM


def talk(family, kind, address):
    with socket.socket(family, kind) as server, socket.socket(family, kind) as client:
        server.bind(address)
        if kind == SOCK_DGRAM:
            client.sendto(b"one", server.getsockname())
            client.sendmsg([b"t", b"wo"], [], 0, server.getsockname())
            client.connect(server.getsockname())
            client.send(b"three")
            assert [server.recv(9) for _ in range(3)] == [b"one", b"two", b"three"]
        else:
            server.listen()
            client.connect(server.getsockname())
            with server.accept()[0] as accepted:
                accepted.sendmsg([b"he", b"llo"])
                assert client.recv(9) == b"hello"
    if family == AF_UNIX and address[0] != "\0":
        os.unlink(address)


def pass_descriptor(kind):
    one, other = socket.socketpair(AF_UNIX, kind)
    reading, writing = os.pipe()
    socket.send_fds(one, [b"x"], [writing])
    os.write(socket.recv_fds(other, 1, 1)[1][0], b"passed")
    assert os.read(reading, 9) == b"passed"


def send_much():
    one, other = socket.socketpair()
    parts = [os.urandom(300_000) for _ in range(5)]
    sender = threading.Thread(target=lambda: (one.sendmsg(parts), one.close()))
    sender.start()
    assert other.makefile("rb").read() == b"".join(parts)
    sender.join()


def interrupt_blocked_connect():
    def give_up(*_):
        raise TimeoutError

    server = socket.create_server(f"\0full{os.getpid()}", family=AF_UNIX, backlog=0)
    clients = [socket.socket(AF_UNIX) for _ in range(3)]
    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        for client in clients:
            client.connect(server.getsockname())
    except TimeoutError:
        return
    raise AssertionError("no connect blocked")


def everything():
    places = [f"{tempfile.gettempdir()}/own{os.getpid()}", f"\0own{os.getpid()}", "own"]
    for kind in SOCK_STREAM, SOCK_DGRAM:
        talk(AF_INET, kind, ("127.0.0.1", 0))
        talk(AF_INET6, kind, ("::1", 0))
    for kind in SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET:
        pass_descriptor(kind)
        for place in places:
            talk(AF_UNIX, kind, place)
    assert socket.if_nameindex()


everything()
interrupt_blocked_connect()
threading.Thread(target=threading.Event().wait, daemon=True).start()
everything()
send_much()
