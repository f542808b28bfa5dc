"""The rows of a task board, and who may do what with them."""

import secrets
import sqlite3
import threading
import uuid

USERS = ("root", "ann", "bob", "val")
_SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, name, team, role, active DEFAULT 1, mood);
CREATE TABLE projects (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, name, locked DEFAULT 0, hidden DEFAULT 0);
CREATE TABLE members (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, project_id INTEGER, user_id INTEGER);
CREATE TABLE labels (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, name, team);
CREATE TABLE tasks (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, name, project_id INTEGER, label_id INTEGER,
                    priority DEFAULT 3, state DEFAULT 'open', approved_at, saves DEFAULT 0);
CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, name, task_id INTEGER, user_id INTEGER);
CREATE TABLE reminders (id INTEGER PRIMARY KEY AUTOINCREMENT, pub, task_id INTEGER);
CREATE TABLE trail (id INTEGER PRIMARY KEY AUTOINCREMENT, who, what, said, outcome);
"""
_PROJECTS = {"Harbour wall": (2, 4), "Mill roof": (2,), "Quarry road": (3,), "Orchard fence": (3,)}
_TASKS = (
    "Order the stone",
    "Hire a crane",
    "Count the slates",
    "Ask the thatcher",
    "Level the ground",
    "Lay the drain",
)
_LABELS = {"Urgent matter": 1, "Waiting on others": 1, "Secret tender": 2, "Board approval": 2}


class Data:
    """`ids` says how a row is named outside: by its number, a UUID or a slug."""

    def __init__(self, path, ids):
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=30)
        self._db.row_factory = sqlite3.Row
        self._db.execute("PRAGMA synchronous = OFF")
        self._ids, self._lock = ids, threading.RLock()

    def close(self):
        self._db.close()

    def sql(self, statement, *values):
        with self._lock:
            return self._db.execute(statement, values).fetchall()

    def named(self, table, name):
        return next(iter(self.sql(f"SELECT * FROM {table} WHERE pub = ?", str(name))), None)

    def row(self, table, key):
        return next(iter(self.sql(f"SELECT * FROM {table} WHERE id = ?", key)), None)

    def insert(self, table, **row):
        with self._lock:
            marks = ", ".join("?" * len(row))
            key = self._db.execute(
                f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
            ).lastrowid
            words = "".join(sign if sign.isascii() and sign.isalpha() else " " for sign in row.get("name", "")).split()
            slug = "-".join([*words[:3], "".join(secrets.choice("aeioulmnrst") for _ in range(4))]).lower()
            public = {"number": key, "uuid": uuid.uuid4(), "slug": slug}[self._ids]
            self.sql(f"UPDATE {table} SET pub = ? WHERE id = ?", str(public), key)
            return self.row(table, key)

    def seed(self, empty):
        self._db.executescript(_SCHEMA)
        for name, team, role in zip(USERS, (0, 1, 2, 1), ("admin", "editor", "editor", "viewer"), strict=True):
            self.insert("users", name=name, team=team, role=role)
        for name, team in _LABELS.items():
            self.insert("labels", name=name, team=team)
        for name, members in {} if empty else _PROJECTS.items():
            project = self.insert("projects", name=name)["id"]
            for user in members:
                self.insert("members", project_id=project, user_id=user)
        for number, name in enumerate(() if empty else _TASKS):
            project = number // 2 + 1
            task = self.insert("tasks", name=name, project_id=project, label_id=1 if project < 3 else 3)["id"]
            for user, verb in ((1, "Checked"), (2 if project < 3 else 3, "Started")):
                self.insert("notes", name=f"{verb} to {name.lower()}", task_id=task, user_id=user)


class Rights:
    """One user's, read afresh unless a dropped check keeps them as they were `at_login`."""

    def __init__(self, data, name, dropped, at_login=None):
        self._data = data
        self.user = data.sql("SELECT * FROM users WHERE name = ?", name)[0]
        self.role, self.is_active = self.user["role"], self.user["active"]
        self.projects = {
            row[0] for row in data.sql("SELECT project_id FROM members WHERE user_id = ?", self.user["id"])
        }
        if at_login:
            at_login.projects |= self.projects
            self.projects = at_login.projects if "kept_member" in dropped else self.projects
            self.role = at_login.role if "kept_role" in dropped else self.role
            self.is_active = self.is_active or "kept_account" in dropped

    @property
    def is_admin(self):
        return self.role == "admin"

    @property
    def edits(self):
        return self.role != "viewer"

    def belongs_to(self, project):
        return bool(project) and (self.is_admin or project["id"] in self.projects)

    def sees(self, project):
        return self.belongs_to(project) and (self.is_admin or not project["hidden"])

    def labels(self):
        return self._data.sql("SELECT * FROM labels WHERE ? IN (0, team)", self.user["team"])
