"""HTTP: routes, the session cookie, the CSRF token and static files."""

import hashlib
import hmac
import json
import mimetypes
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from archive import accounts, reads, tools
from archive.database import Database, Row
from archive.errors import ApiError
from archive.permissions import Access
from archive.published import PUBLISHED
from archive.records import Download
from archive.writes import WRITES

FILES = {path.name: path.read_bytes() for path in (Path(__file__).parents[1] / "static").iterdir()}
PAGES = re.compile(r"/|/s/\w+(/\d+)?|/tools/\w+")
READS = {**reads.READS, "tool": tools.tool, "export": tools.export}
MAX_BODY = 7_000_000  # A file of 5 MB, in base64.
HTML = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "default-src 'self'; img-src data:"}


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""


def as_json(data: Row, status: int = 200, **headers: str) -> Answer:
    body = json.dumps({"ok": status == 200, **data}).encode()
    return Answer(status, {"Content-Type": "application/json", **headers}, body)


def as_error(error: ApiError) -> Answer:
    return as_json({"error": {"code": error.code, "message": error.message}}, error.status)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, database_url: str) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.database_url = database_url
        self.writing = threading.Lock()
        self._idle: SimpleQueue[Database] = SimpleQueue()

    @contextmanager
    def database(self) -> Iterator[Database]:
        try:
            db = self._idle.get_nowait()
        except Empty:
            db = Database(self.database_url)
        try:
            yield db
        finally:
            self._idle.put(db)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        try:
            with self.server.database() as db:
                answer = self._post(db) if self.command == "POST" else self._get(db)
        except ApiError as error:
            answer = as_error(error)
        except (KeyError, ValueError, TypeError, OverflowError):
            answer = as_error(ApiError("bad_request"))
        except Exception:
            traceback.print_exc()
            answer = as_error(ApiError("server_error"))
        self.send_response(answer.status)
        for name, value in {"Cache-Control": "no-store", "Content-Length": len(answer.body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(answer.body)

    do_POST = do_GET

    def _user(self, db: Database) -> Row | None:
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get(accounts.COOKIE)
        return accounts.session_user(db, cookie.value) if cookie else None

    def _access(self, db: Database) -> Access:
        if not (user := self._user(db)):
            raise ApiError("not_logged_in")
        return Access(db, user)

    def _get(self, db: Database) -> Answer:
        url = urlsplit(self.path)
        if url.path.startswith("/static/"):
            return self._static(url.path.removeprefix("/static/"))
        if url.path == "/health":
            marks = db.query("SELECT token FROM featurecrawl_marker") if db.has_table("featurecrawl_marker") else []
            return as_json({"entity": "archive-demo", "fingerprint": marks[0]["token"] if marks else None})
        if url.path == "/login":
            return Answer(200, HTML, FILES["login.html"])
        if PAGES.fullmatch(url.path):
            if not (user := self._user(db)):
                return Answer(302, {"Location": f"/login?next={quote(self.path)}"})
            return Answer(
                200, HTML, FILES["page.html"].decode().format(csrf=user["csrf"], theme=user["theme"]).encode()
            )
        result = self._read(db, url.path, dict(parse_qsl(url.query)))
        if isinstance(result, Download) and not result.name:
            return Answer(200, {"Content-Type": result.kind}, result.content)
        if isinstance(result, Download):
            disposition = f"attachment; filename*=UTF-8''{quote(result.name, safe='')}"
            return Answer(200, {"Content-Type": result.kind, "Content-Disposition": disposition}, result.content)
        return as_json(result)

    def _read(self, db: Database, path: str, query: dict[str, str]) -> Row | Download:
        for pattern, publish in PUBLISHED.items():
            if found := pattern.fullmatch(path):
                return publish(self._access(db), *found.groups())
        if not (read := READS.get(path.removeprefix("/api/"))):
            raise ApiError("not_found")
        return read(self._access(db), query)

    def _static(self, name: str) -> Answer:
        if name not in FILES or name.endswith(".html"):
            raise ApiError("not_found")
        tag = f'"{hashlib.sha256(FILES[name]).hexdigest()[:16]}"'
        headers = {"Content-Type": f"{mimetypes.guess_type(name)[0]}", "Cache-Control": "max-age=600", "ETag": tag}
        return Answer(304, headers) if self.headers["If-None-Match"] == tag else Answer(200, headers, FILES[name])

    def _post(self, db: Database) -> Answer:
        if not 0 <= (length := int(self.headers.get("Content-Length", 0))) <= MAX_BODY:
            self.close_connection = True
            raise ApiError("too_large")
        body = json.loads(self.rfile.read(length) or "{}")
        action = urlsplit(self.path).path.removeprefix("/api/")
        if action == "login":
            return self._log_in(db, body)
        if action not in WRITES:
            raise ApiError("not_found")
        access = self._access(db)
        if not hmac.compare_digest(self.headers.get("X-CSRF-Token", ""), access.user["csrf"]):
            raise ApiError("bad_csrf")
        with self.server.writing, db.transaction():
            if not access.may_write(action, body):
                raise ApiError("forbidden")
            result = WRITES[action](access, body)
        return as_json(result, 200, **(_cookie("; Max-Age=0") if action == "logout" else {}))

    def _log_in(self, db: Database, body: Row) -> Answer:
        user = accounts.find_user(db, str(body["username"]))
        if not user or not accounts.password_matches(str(body["password"]), user["password"]):
            raise ApiError("bad_login")
        return as_json({}, 200, **_cookie(accounts.start_session(db, user)))


def _cookie(value: str) -> dict[str, str]:
    return {"Set-Cookie": f"{accounts.COOKIE}={value}; Path=/; HttpOnly; SameSite=Lax"}
