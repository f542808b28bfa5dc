"""A site whose users are rows, and whose sessions are not: `seed` or `serve`, with PORT and DATABASE_URL set."""

import os
import sqlite3
import sys
import time
from contextlib import closing
from html import escape
from pathlib import Path
from urllib.parse import parse_qsl

sys.path.insert(0, str(Path(__file__).parents[2]))
from support.site import LOGIN_FORM, PASSWORD, Reply, Site, document, redirect


def sql(statement, *values):
    path = os.environ["DATABASE_URL"].removeprefix("sqlite:///")
    with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as database:
        return database.execute(statement, values).fetchall()


def log_in(asked):
    form = dict(parse_qsl(asked.body))
    stamp = "UPDATE users SET seen = ? WHERE name = ? AND password = ? RETURNING name"
    if found := sql(stamp, time.time(), form.get("username"), form.get("password")):
        return site.start_session(found[0][0])
    return Reply(document(LOGIN_FORM))


def motto(asked):
    if asked.method == "POST":
        sql("UPDATE users SET motto = ? WHERE name = ?", dict(parse_qsl(asked.body))["motto"], asked.user)
        return redirect("/motto")
    ((text,),) = sql("SELECT motto FROM users WHERE name = ?", asked.user)
    field = f'<label>Motto <input name="motto" value="{escape(text)}"></label>'
    return f'<h1>Motto</h1><form method="post">{field}<button>Save</button></form>'


if sys.argv[1] == "seed":
    sql("CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, password TEXT, seen REAL, motto TEXT)")
    sql("INSERT INTO users VALUES (1, 'root', ?, NULL, 'Onward')", PASSWORD)
else:
    site = Site()
    site.route("/login", log_in, public=True)
    site.page("/motto", motto)
    site.server = type(site.server)(("127.0.0.1", int(os.environ["PORT"])), site.server.RequestHandlerClass)
    site.server.serve_forever()
