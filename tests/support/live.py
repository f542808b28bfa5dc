"""What a `Site` needs for pages that live: scripts from files, sockets, and answers that never end."""

import base64
import hashlib
import struct
from dataclasses import replace

from support.site import Reply

SOCKET_KEY = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


def javascript(source):
    return Reply(source, kind="text/javascript")


def serve_scripts(site, folder):
    """Serve each script in `folder` at `/static/<name>`."""
    for path in folder.glob("*.js"):
        site.route(f"/static/{path.name}", javascript(path.read_text(encoding="utf-8")), public=True)


def never_answers(site):
    def route(_):
        site.closing.wait()

    return route


def event_stream(site, data):
    def route(asked):
        asked.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        while not site.closing.is_set():
            asked.handler.wfile.write(f"data: {data}\n\n".encode())
            site.closing.wait(0.1)

    return route


def web_socket(site, reply=lambda message: None):
    """A route that logs each message as a request with the method WS, and sends back what `reply` makes of it."""

    def route(asked):
        source, sink = asked.handler.rfile, asked.handler.wfile
        accept = base64.b64encode(hashlib.sha1((asked.headers["sec-websocket-key"] + SOCKET_KEY).encode()).digest())
        sink.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        sink.write(b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n")
        while (head := source.read(2)) and head[0] & 15 != 8:
            length = head[1] & 127 if head[1] & 127 < 126 else struct.unpack("!H", source.read(2))[0]
            mask = source.read(4)
            message = bytes(byte ^ mask[index % 4] for index, byte in enumerate(source.read(length))).decode()
            site.log.append(replace(asked, method="WS", body=message))
            if answer := reply(message):
                sink.write(bytes([129, len(answer.encode())]) + answer.encode())

    return route
