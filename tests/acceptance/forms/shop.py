"""A site on SQLite whose forms each have one fault or one harmless oddity: `seed URL`, or `serve PORT [URL]`."""

import json
import secrets
import sqlite3
import sys
import threading
from email import message_from_string
from html import escape
from pathlib import Path
from string import ascii_lowercase
from urllib.parse import parse_qsl

sys.path.insert(0, str(Path(__file__).parents[2]))
from support.site import Reply, Site, as_json, redirect, table

SCHEMA = """
CREATE TABLE things (id INTEGER PRIMARY KEY, kind TEXT, owner TEXT, title TEXT, note TEXT, price INTEGER DEFAULT 5,
                     code TEXT DEFAULT 'K7', saves INTEGER DEFAULT 0, saved_at TEXT, saved_by TEXT);
CREATE TABLE accounts (name TEXT PRIMARY KEY, motto TEXT, active INTEGER);
INSERT INTO accounts VALUES ('editor', 'Onward', 1);
CREATE TABLE audit (id INTEGER PRIMARY KEY, line TEXT);
INSERT INTO things (kind, owner, title, note) VALUES ('sound', '', ' Canal survey', 'one' || char(10) || 'two'),
    ('lossy', '', 'Mill lease', ''), ('wiping', '', 'Bridge tolls', ''), ('open', '', 'Orchard', ''),
    ('owned', 'editor', 'My own map', ''), ('owned', 'root', 'A foreign map', ''), ('greedy', '', 'Ferry', '');
"""
DECOY = '<div style="height: 0; overflow: hidden"><input name="dummy_title" tabindex="-1"></div>'
APPROVES = """<button onclick="fetch('/api/permit', {method: 'POST'})">Approve</button>"""
EMPTIES = """<button onclick="fetch('/api/bins', {{method: 'POST', body: '{0}'}})">Delete bin {0}</button>"""


class Shop:
    has_its_files = True
    """A deletion takes them for good, and each save after it marks its record as broken."""

    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=30)
        self.db.row_factory = sqlite3.Row
        self.lock, self.tokens, self.site = threading.Lock(), {}, Site()
        if path == ":memory:":
            self.db.executescript(SCHEMA)
        site = self.site
        site.route(
            "/health",
            lambda _: as_json({"token": self.sql("SELECT token FROM featurecrawl_marker")[0][0]}),
            public=True,
        )
        site.page("/sound", self.editor(1, wide=["price"]))
        site.page("/lossy", self.editor(2, stores=["title"]))
        site.page("/wiping", self.editor(3, also="code = NULL,"))
        site.page("/greedy", self.editor(7, wide=["price"], takes_all=True))
        site.route("/open", self.only_drawn_for_root(self.editor(4)))
        site.link("/open", users=["root"])
        site.page("/owned", self.owned)
        for number in (5, 6):
            site.route(f"/owned/{number}", self.only_drawn_for_its_owner(number))
        site.page("/new", self.create, users=["root"])
        site.page("/crash", self.crash, users=["root"])
        site.page("/kept-out", self.editor(4), users=["root"])
        site.page("/dialog", (Path(__file__).parent / "dialog.html").read_text(), users=["root"])
        site.route("/api/things", self.by_json, users=["root"])
        site.route("/api/reprice", self.reprice)
        site.page("/account", self.account)
        site.page("/leaving", self.leaving, users=["editor"])
        site.page("/chosen", self.chosen, users=["root"])
        site.page("/switched", self.switched, users=["root"])
        site.route("/pin", self.only_drawn_for_root(self.pin))
        site.link("/pin", users=["root"])
        site.page("/permit", lambda asked: "<h1>Permit</h1>" + APPROVES * (asked.user == "root"))
        site.route("/api/permit", self.approve_later)
        site.page("/searched", (Path(__file__).parent / "picker.html").read_text(), users=["root"])
        site.route("/api/names", lambda asked: as_json(["Ferry"] * (asked.query.get("q") == "er")), users=["root"])
        site.page("/styled", self.styled, users=["root"])
        site.page("/watch", self.watch, users=["root"])
        site.route("/watched", self.watch, users=["root"])
        site.route("/overdue", '<h1>Loans</h1><p class="text-danger">Two loans are overdue.</p>')
        site.page("/read-only", '<h1>Deed</h1><form method="post"><fieldset>Title: Mill lease</fieldset></form>')
        site.page("/many", f"<h1>Bins</h1><p>{''.join(map(EMPTIES.format, ascii_lowercase))}</p>", users=["root"])
        site.route("/api/bins", self.empty_bin, users=["root"])
        site.route("/manual", "<h1>Manual</h1>" + "".join(f"<button>Delete {word}</button>" for word in "abc"))
        answer, site.answer = site.answer, lambda asked: self.unless_locked_out(asked, answer)

    def unless_locked_out(self, asked, answer):
        if asked.user and self.sql("SELECT 1 FROM accounts WHERE name = ? AND NOT active", asked.user):
            asked.user = None
        return answer(asked)

    def account(self, asked):
        """Whoever unticks the box is a stranger from then on."""
        if asked.method == "POST":
            if self.is_forged(asked, sent := dict(parse_qsl(asked.body))):
                return Reply("Forged", 403)
            self.sql("REPLACE INTO accounts VALUES (?, ?, ?)", asked.user, sent["motto"], "active" in sent)
            return redirect("/")
        rows = self.sql("SELECT motto FROM accounts WHERE name = ?", asked.user)
        motto = f'<label>Motto <input name="motto" value="{escape(rows[0][0] if rows else "Upward")}"></label>'
        motto += '<label>Why <input name="why"></label>'
        return self.form(asked, f'{motto}<label>Active <input type="checkbox" name="active" checked></label>')

    def leaving(self, asked):
        """Each save closes the account."""
        if asked.method == "POST" and not self.is_forged(asked, sent := dict(parse_qsl(asked.body))):
            self.sql("UPDATE accounts SET motto = ?, active = 0 WHERE name = ?", sent["motto"], asked.user)
            return redirect("/")
        return self.form(asked, '<label>Last words <input name="motto" value="Onward"></label>')

    def chosen(self, asked):
        """Another choice shows a further field. The walk makes that choice, so the form is then not untouched."""
        if asked.method == "POST":
            sent = dict(parse_qsl(asked.body))
            self.sql("UPDATE things SET title = ?, code = ? WHERE id = 7", sent["title"], sent["code"])
            return redirect("/chosen")
        title, code = map(escape, self.sql("SELECT title, code FROM things WHERE id = 7")[0])
        options = "".join(f"<option {'selected' * (each == code)}>{each}" for each in ("K7", "K8", "K9"))
        choice = f'<select name="code" onchange="more.hidden = false">{options}</select>'
        more = '<label id="more" hidden>Why <input name="why"></label>'
        return self.form(
            asked, f'<label>Title <input name="title" value="{title}"></label><label>Code {choice}</label>{more}'
        )

    def pin(self, asked):
        """Anyone may send it. It stores no typed text, and leads to a page that always has a warning."""
        if asked.method == "POST":
            self.sql("UPDATE things SET code = ? WHERE id = 2", secrets.token_hex(8))
            return redirect("/overdue")
        return self.form(asked, '<label>PIN <input type="password" name="pin"></label>')

    def approve_later(self, asked):
        """Anyone may send it, and a worker makes the change."""
        threading.Timer(0.3, self.sql, ["UPDATE things SET kind = 'approved' WHERE id = 3"]).start()
        return as_json({"queued": True}, 202)

    def styled(self, asked):
        """A widget hides the list, and a choice must be made in it."""
        if asked.method == "POST" and (code := dict(parse_qsl(asked.body)).get("code")):
            self.sql("INSERT INTO things (kind, code) VALUES ('styled', ?)", code)
        hidden = '<select name="code" hidden><option value=""><option>B2</select>'
        return self.form(asked, f'{hidden}<span><span role="combobox" aria-label="Code">Choose</span></span>')

    def watch(self, asked):
        """It leads to a page whose like form has a required field, which is empty."""
        if asked.method == "POST":
            self.sql("INSERT INTO things (kind, note) VALUES ('watch', ?)", dict(parse_qsl(asked.body)).get("note"))
            return redirect("/watched")
        whom = '<label>Whom <input name="whom" required></label>' if asked.path == "/watched" else ""
        return self.form(asked, f'{whom}<label>Note <input name="note"></label>', 'action="/watched"')

    def empty_bin(self, asked):
        self.sql("INSERT INTO audit (line) VALUES (?)", asked.body)
        self.has_its_files = False
        return as_json({})

    def switched(self, asked):
        """The switch takes the button away."""
        if asked.method == "POST":
            self.sql("INSERT INTO things (kind, title) VALUES ('switched', ?)", dict(parse_qsl(asked.body))["title"])
            return redirect("/switched")
        switch = '<input type="checkbox" name="on" checked onchange="form.lastChild.hidden = !checked">'
        return self.form(asked, f'<label>Title <input name="title"></label><label>On {switch}</label>')

    def sql(self, statement, *values):
        with self.lock:
            return self.db.execute(statement, values).fetchall()

    def form(self, asked, fields, more=""):
        token = self.tokens.setdefault(asked.session, secrets.token_hex(16))
        hidden = f'<input type="hidden" name="csrf" value="{token}">'
        return f'<h1>Form</h1><form method="post" {more}>{hidden}{fields}<button>Save</button></form>'

    def is_forged(self, asked, sent):
        return sent.get("csrf") != self.tokens.get(asked.session, "none")

    def editor(self, number, stores=("title", "note"), wide=(), also="", takes_all=False):
        def page(asked):
            names = ["title", "note", *(wide if asked.user == "root" else ())]
            if asked.method == "POST":
                if self.is_forged(asked, sent := dict(parse_qsl(asked.body, keep_blank_values=True))):
                    return Reply("Forged", 403)
                self.sql("INSERT INTO audit (line) VALUES (?)", asked.body)
                taken = [*stores, *(wide if takes_all or asked.user == "root" else ())]
                values = {name: sent[name].strip() for name in taken if name in sent}
                values |= {} if self.has_its_files else {"code": "broken"}
                columns = "".join(f"{name} = ?, " for name in values)
                stamps = "saves = saves + 1, saved_at = datetime(), saved_by = ?"
                self.sql(
                    f"UPDATE things SET {columns} {also} {stamps} WHERE id = ?", *values.values(), asked.user, number
                )
                return redirect(asked.path)
            row = self.sql("SELECT * FROM things WHERE id = ?", number)[0]
            shown = {name: escape(str(row[name])) for name in names}
            fields = [
                f'<label>{name} <input name="{name}" value="{shown[name]}"></label>' for name in names if name != "note"
            ]
            fields.append(DECOY)
            return self.form(
                asked, f'{"".join(fields)}<label>Note <textarea name="note">{shown["note"]}</textarea></label>'
            )

        return page

    def only_drawn_for_root(self, page):
        return lambda asked: page(asked) if asked.user == "root" or asked.method == "POST" else Reply("No", 403)

    def only_drawn_for_its_owner(self, number):
        def page(asked):
            owner = self.sql("SELECT owner FROM things WHERE id = ?", number)[0][0]
            allowed = asked.user in ("root", owner) or asked.method == "POST"
            return self.editor(number)(asked) if allowed else Reply("No", 403)

        return page

    def owned(self, asked):
        rows = self.sql("SELECT * FROM things WHERE kind = 'owned' AND ? IN ('root', owner)", asked.user)
        return "<h1>Maps</h1>" + table(*((f"/owned/{row['id']}", row["title"]) for row in rows))

    def create(self, asked):
        """It wants plain letters in the title, a code by a pattern, and a real picture."""
        complaint = ""
        if asked.method == "POST":
            message = message_from_string(f"Content-Type: {asked.headers['content-type']}\n\n{asked.body}")
            sent = {
                part.get_param("name", header="content-disposition"): part._payload for part in message.get_payload()
            }
            if self.is_forged(asked, sent):
                return Reply("Forged", 403)
            if sent["title"].isalpha() and "PNG" in sent["picture"][:5]:
                self.sql("INSERT INTO things (kind, title, code) VALUES ('new', ?, ?)", sent["title"], sent["code"])
                return redirect("/new")
            complaint = '<span class="error">Only letters.</span>'
        fields = f"""<p><label>Title <input name="title" required></label>{complaint}</p>
            <p><label>Code <input name="code" required pattern="[A-Z]{{2}}-\\d{{3}}"></label></p>
            <p><label>Picture <input name="picture" type="file" accept="image/*" required></label></p>"""
        return self.form(asked, fields, 'enctype="multipart/form-data"')

    def crash(self, asked):
        if asked.method == "POST" and "%27" in asked.body:
            return Reply("Syntax error", 500)
        return self.form(asked, '<label>Name <input name="name"></label>')

    def by_json(self, asked):
        if asked.method == "DELETE":
            self.sql("DELETE FROM things WHERE id = 4")
        else:
            self.sql("INSERT INTO things (kind, title) VALUES ('json', ?)", json.loads(asked.body)["title"])
        return as_json({})

    def reprice(self, asked):
        self.sql("UPDATE things SET price = ? WHERE id = 1", json.loads(asked.body)["price"])
        return as_json({}, 200 if asked.user == "root" else 403)


if __name__ == "__main__":
    if sys.argv[1] == "seed":
        sqlite3.connect(sys.argv[2].removeprefix("sqlite:///")).executescript(SCHEMA)
    else:
        site = Shop(sys.argv[3].removeprefix("sqlite:///") if sys.argv[3:] else ":memory:").site
        site.server = type(site.server)(("127.0.0.1", int(sys.argv[2])), site.server.RequestHandlerClass)
        site.server.serve_forever()
