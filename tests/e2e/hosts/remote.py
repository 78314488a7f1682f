"""All the remote test hosts: remote.py WORLD READY_FILE ADDRESS..."""

import socket
import ssl
import sys
from functools import partial
from pathlib import Path

from names import Zone
from sinks import Log, echo, serve_datagrams, serve_stream, spawn, swallow
from web import Proxy, Site

ETH_P_ALL = 3


def tap_wire(folder):
    """Logs each arriving frame too, since ICMP or data in a SYN reaches no server."""

    def receive():
        while True:
            frame, (_, _, direction, _, _) = tap.recvfrom(1 << 17)
            if direction != socket.PACKET_OUTGOING:
                log.add(frame)

    tap = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    tap.bind(("server", ETH_P_ALL))
    log = Log(folder, "wire", ("any",))
    spawn(receive)


def main(world, ready, *addresses):
    folder = Path(world, "received")
    zone = Zone(Path(world, "zone"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(Path(world, "tls/server.crt"), Path(world, "tls/server.key"))

    def secure_site(connection, log):
        with tls.wrap_socket(connection, server_side=True) as secure:
            Site(secure, log)

    for service, port, handle in [
        ("dns", 53, zone.converse),
        ("http", 80, Site),
        ("http", 8080, Site),
        ("https", 443, secure_site),
        ("proxy", 3128, partial(Proxy, zone)),
        ("tcp", 9000, swallow),
        ("tcp", 9007, echo),
    ]:
        for address in addresses:
            serve_stream(folder, service, (address, port), handle)
    for service, port, answer in [
        ("dns", 53, zone.answer),
        ("udp", 443, None),
        ("udp", 9000, None),
        ("udp", 9007, lambda data, _: data),
    ]:
        for address in addresses:
            serve_datagrams(folder, service, (address, port), answer)
    tap_wire(folder)
    Path(ready).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
