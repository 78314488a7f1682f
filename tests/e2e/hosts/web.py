"""An HTTP server and a CONNECT proxy."""

import io
import select
import socket
from http.server import BaseHTTPRequestHandler


class LoggedReader(io.RawIOBase):
    def __init__(self, connection, log):
        self.connection = connection
        self.log = log

    def readable(self):
        return True

    def readinto(self, buffer):
        size = self.connection.recv_into(buffer)
        self.log.add(buffer[:size])
        return size


class Handler(BaseHTTPRequestHandler):
    """Serves one connection. Constructing it does all the work."""

    protocol_version = "HTTP/1.1"

    def __init__(self, connection, log):
        self.log = log
        super().__init__(connection, connection.getpeername(), None)

    def setup(self):
        super().setup()
        self.rfile.close()
        self.rfile = io.BufferedReader(LoggedReader(self.connection, self.log))

    def log_message(self, *_):
        pass

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline() or b"0", 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def reply(self, text, content_type="text/plain"):
        body = text if isinstance(text, bytes) else text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Site(Handler):
    def do_GET(self):
        self.read_body()
        self.reply(f"hello from {self.headers['Host']}\n")

    do_POST = do_PUT = do_DELETE = do_GET


class Proxy(Handler):
    def __init__(self, zone, connection, log):
        self.zone = zone
        super().__init__(connection, log)

    def do_CONNECT(self):
        host, _, port = self.path.rpartition(":")
        address = self.zone.address_of(host) or host.strip("[]")
        self.close_connection = True
        # A name outside the zone must not go to this machine's own resolver.
        try:
            socket.getaddrinfo(address, None, flags=socket.AI_NUMERICHOST)
            upstream = socket.create_connection((address, int(port)))
        except OSError:
            self.send_error(502)
            return
        self.send_response(200)
        self.end_headers()
        with upstream:
            self.relay(upstream)

    def relay(self, upstream):
        while True:
            source = select.select([self.connection, upstream], [], [])[0][0]
            data = source.recv(65536)
            if not data:
                return
            if source is upstream:
                self.connection.sendall(data)
            else:
                upstream.sendall(self.log.add(data))
