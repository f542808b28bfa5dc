"""A small multi-user site on loopback, for a test to add its own pages to. It logs every request."""

import json
import secrets
import threading
from dataclasses import dataclass, field
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "site-pass-7731"
LOGIN_FORM = """<h1>Log in</h1><form method="post" action="/login">
<label>Username <input name="username"></label> <label>Password <input name="password" type="password"></label>
<button>Log in</button></form>"""


@dataclass
class Asked:
    method: str
    path: str
    query: dict
    headers: dict
    body: str
    user: str | None
    session: str
    handler: BaseHTTPRequestHandler


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    kind: str = "text/html; charset=utf-8"


def redirect(to, body="", **headers):
    return Reply(body, 302, {"Location": to, **headers})


def as_json(value, status=200):
    return Reply(json.dumps(value), status, kind="application/json")


def document(content, nav=""):
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Site</title>'
        f'<meta name="viewport" content="width=device-width"></head><body>{nav}<main>{content}</main></body></html>'
    )


def table(*rows):
    """Each row is (address, text)."""
    cells = "".join(f'<tr><td><a href="{href}">{escape(text)}</a></td></tr>' for href, text in rows)
    return f"<table><thead><tr><th>Name</th></tr></thead><tbody>{cells}</tbody></table>"


class Site:
    """A page's content is HTML, a `Reply`, or a function of the `Asked` that gives one (or None: it has answered)."""

    def __init__(self, users=("root", "editor")):
        self.users = list(users)
        self.sessions = {}
        self.log = []
        self.routes = {}
        self.menu = []
        self.closing = threading.Event()
        self.route("/", "<h1>Home</h1><p>Welcome to the site.</p>")
        self.route("/login", self._login, public=True)
        self.route("/logout", self._logout, public=True)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"site": self}))
        self.server.handle_error = lambda *_: None  # A browser drops connections as it leaves a page.
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def route(self, path, content, users=None, public=False):
        """Serve `path` to `users`, by default to all who are logged in. Others get 403, or are sent to log in."""
        self.routes[path] = (content, users, public)

    def link(self, href, label=None, users=None, attributes=""):
        """Add a menu entry for `users`."""
        self.item(f'<a href="{href}" {attributes}>{escape(label or href)}</a>', users)

    def item(self, markup, users=None):
        self.menu.append((markup, users))

    def page(self, path, content, users=None):
        """A route that is in the menu of those who may open it."""
        self.route(path, content, users)
        self.link(path, users=users)

    def framed(self, asked, content):
        items = [f"<li>{markup}</li>" for markup, users in self.menu if users is None or asked.user in users]
        return document(content, f"<nav><ul>{''.join(items)}</ul></nav>" if asked.user else "")

    def requested(self, path):
        return [asked for asked in self.log if asked.path == path]

    def opened(self, path=""):
        """What a browser has asked for, at this path or at any. The probes' client sends no such header."""
        return [asked for asked in self.log if path in ("", asked.path) and "sec-fetch-mode" in asked.headers]

    def answer(self, asked):
        if asked.path not in self.routes:
            return Reply(document("<h1>Not found</h1>"), 404)
        content, users, public = self.routes[asked.path]
        if not public and not asked.user:
            return redirect("/login")
        if users is not None and asked.user not in users:
            return Reply(self.framed(asked, "<h1>Forbidden</h1>"), 403)
        content = content(asked) if callable(content) else content
        return Reply(self.framed(asked, content)) if isinstance(content, str) else content

    def start_session(self, user):
        self.sessions[token := secrets.token_hex(16)] = user
        return redirect("/", **{"Set-Cookie": f"sid={token}; Path=/; HttpOnly"})

    def _login(self, asked):
        form = dict(parse_qsl(asked.body))
        if form.get("username") in self.users and form.get("password") == PASSWORD:
            return self.start_session(form["username"])
        return Reply(document(LOGIN_FORM))

    def _logout(self, asked):
        self.sessions.pop(asked.session, None)
        return redirect("/login")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode(errors="replace")
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("sid")
        session = cookie.value if cookie else ""
        headers = {name.lower(): value for name, value in self.headers.items()}
        user = self.site.sessions.get(session)
        asked = Asked(self.command, address.path, dict(parse_qsl(address.query)), headers, body, user, session, self)
        self.site.log.append(asked)
        if (reply := self.site.answer(asked)) is None:
            self.close_connection = True
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.kind, "Content-Length": len(content), **reply.headers}.items():
            for line in value if isinstance(value, list) else [value]:
                self.send_header(name, str(line))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = respond

    def log_message(self, *_):
        pass
