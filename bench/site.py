"""Script-drawn pages of 25 rows: for each section a list, and a page for each of its records."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROWS = 25
STATIC = Path(__file__).with_name("static")


def paths(pages: int) -> list[str]:
    """The pages that a crawl opens: each list, and its first record."""
    return [path for number in range(pages // 2) for path in (f"/shelf/s{number}", f"/shelf/s{number}/1")]


@contextmanager
def serve(pages: int, controls: bool = False) -> Iterator[str]:
    menu, shapes = paths(pages)[::2], {path: number for number, path in enumerate(paths(pages))}
    page, script = (STATIC / "page.html").read_bytes(), (STATIC / "page.js").read_bytes()
    script += (STATIC / "controls.js").read_bytes() if controls else b""

    def data(path: str) -> bytes:
        lists = path.count("/") == 2
        rows = [
            {
                "href": f"{path}/{row}" if lists else "",
                "name": f"Crate {row}",
                "place": f"Aisle {row % 7}",
                "count": row * 3,
            }
            for row in range(1, ROWS + 1)
        ]
        drawn = {"title": f"Stock at {path}", "menu": menu if path == "/" else menu[:8], "rows": rows}
        return json.dumps(drawn | {"shape": shapes.get(path, 0)}).encode()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            if self.path.startswith("/api/"):
                kind, body = "application/json", data(self.path.removeprefix("/api"))
            else:
                kind, body = ("text/javascript", script) if self.path == "/page.js" else ("text/html", page)
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            if body is script:
                self.send_header("Cache-Control", "max-age=3600")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
