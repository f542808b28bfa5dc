"""The reach `writes` on 30 and on 300 forms, five to a page. With arguments it is the site: `seed` or `serve`."""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from html import escape
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl

from support.crawling import ROOT, crawl, run, write_config
from support.site import Asked, Reply, Site, as_json, redirect

PER_PAGE = 5
ITSELF = ["{python}", "-P", __file__]


def sql(url: str, statement: str, *values: object) -> list[tuple[str]]:
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None, timeout=30)) as database:
        return database.execute(statement, values).fetchall()


def word(number: int) -> str:
    """With digits, all forms would be one route's."""
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")


def serve(forms: int, port: int, url: str) -> None:
    def form(name: str) -> str:
        text = escape(sql(url, "SELECT text FROM notes WHERE name = ?", name)[0][0])
        field = f'<label>Note {name} <input name="text" value="{text}"></label>'
        return f'<form method="post" action="/save/{name}">{field}<button>Save {name}</button></form>'

    def page(names: list[str], _: Asked) -> str:
        return f"<h1>Notes</h1>{''.join(map(form, names))}"

    def save(name: str, back: str, asked: Asked) -> Reply:
        sql(url, "UPDATE notes SET text = ? WHERE name = ?", dict(parse_qsl(asked.body)).get("text", ""), name)
        return redirect(back)

    site = Site()
    site.route("/health", as_json({"token": sql(url, "SELECT token FROM featurecrawl_marker")[0][0]}), public=True)
    for first in range(0, forms, PER_PAGE):
        names = [word(number) for number in range(first, first + PER_PAGE)]
        site.page(path := f"/notes/{names[0]}", partial(page, names), users=["root"])
        for name in names:
            site.route(f"/save/{name}", partial(save, name, path), users=["root"])
    site.page("/help", "<h1>Help</h1><p>Ask the desk.</p>")
    type(site.server)(("127.0.0.1", port), site.server.RequestHandlerClass).serve_forever()


def seed(forms: int, url: str) -> None:
    sql(url, "CREATE TABLE notes (name TEXT PRIMARY KEY, text TEXT)")
    for name in map(word, range(forms)):
        sql(url, "INSERT INTO notes VALUES (?, ?)", name, f"About {name}")


def main(forms: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        config = write_config(
            folder := Path(scratch),
            SimpleNamespace(url="http://127.0.0.1:8000", users=["root", "editor"]),
            app={"health": "/health"},
            server={"command": [*ITSELF, "serve", str(forms), "{port}", "{database_url}"]},
            database={
                "url": "sqlite:///notes.sqlite",
                "setup": [*ITSELF, "seed", str(forms), "{database_url}"],
                "fingerprint": "token",
            },
            walk={"reach": "writes"},
        )
        support = {"PYTHONPATH": str(ROOT / "tests")}
        run("featurecrawl", "db", "setup", cwd=folder, **support)
        started = time.monotonic()
        done = crawl(config, "--no-journeys", "--concurrency", "2", **support)
        print(f"{forms} forms: exit {done.code} in {time.monotonic() - started:.1f} s, {done.report['coverage']}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["seed", count, database_url]:
            seed(int(count), database_url)
        case ["serve", count, number, database_url]:
            serve(int(count), int(number), database_url)
        case _:
            main(30)
            main(300)
