"""A tiny application: `seed` fills the database in APP_URL, and `serve PORT` serves it."""

import json
import os
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

URL = os.environ.get("APP_URL", "")
SCHEMA = """
CREATE TABLE users (id {key}, name VARCHAR(50) NOT NULL UNIQUE, password TEXT, seen TEXT);
CREATE TABLE notes (id {key}, user_id INTEGER, parent INTEGER, body TEXT, data {json}, file {bytes},
                    FOREIGN KEY (user_id) REFERENCES users (id), FOREIGN KEY (parent) REFERENCES notes (id));
CREATE TABLE history (id {key}, note_id INTEGER);
CREATE TABLE tags (id VARCHAR(50) PRIMARY KEY, note_id INTEGER,
                   FOREIGN KEY (note_id) REFERENCES notes (id) ON DELETE CASCADE);
CREATE TABLE sessions (token VARCHAR(50) PRIMARY KEY, user_id INTEGER, FOREIGN KEY (user_id) REFERENCES users (id));
CREATE TABLE "odd ""%:log" (line TEXT, data {json});
INSERT INTO users (name) VALUES ('root'), ('old');
INSERT INTO notes (user_id, body, data, file) VALUES (1, 'Café', '{{"b": 1,  "a": [2]}}', {blob});
INSERT INTO history (note_id) VALUES (1);
INSERT INTO tags VALUES ('m', 1);
INSERT INTO "odd ""%:log" VALUES ('twice', '[]'), ('twice', '[]'), (NULL, NULL)
"""


class MariaDB:
    """A connection that reads and answers as the other two do."""

    def __init__(self, url):
        import pymysql

        parts = urlsplit(url)
        where = {"host": parts.hostname, "port": parts.port, "database": parts.path[1:]}
        login = {"user": parts.username, "password": parts.password}
        self.connection = pymysql.connect(**where, **login, autocommit=True, sql_mode="ANSI_QUOTES,PIPES_AS_CONCAT")
        self.close = self.connection.close

    def execute(self, statement):
        cursor = self.connection.cursor()
        cursor.execute(statement)
        return cursor


def connect(url):
    if url.startswith("sqlite"):
        connection = sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None)
        connection.create_collation("backwards", lambda left, right: (left < right) - (left > right))
        connection.create_function("mirrored", 1, lambda text: text and text[::-1], deterministic=True)
        return connection
    if url.startswith("mysql"):
        return MariaDB(url)
    import psycopg

    return psycopg.connect(url, autocommit=True)


def seed(url):
    if url.startswith("sqlite"):
        kinds = {"key": "INTEGER PRIMARY KEY AUTOINCREMENT", "json": "TEXT", "bytes": "BLOB", "blob": "x'00ff'"}
    elif url.startswith("mysql"):
        kinds = {"key": "INTEGER AUTO_INCREMENT PRIMARY KEY", "json": "JSON", "bytes": "BLOB", "blob": "x'00ff'"}
    else:
        key = "INTEGER GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
        kinds = {"key": key, "json": "JSON", "bytes": "BYTEA", "blob": r"'\x00ff'"}
    connection = connect(url)
    for statement in ["BEGIN", *SCHEMA.format(**kinds).split(";"), "COMMIT"]:
        connection.execute(statement)
    connection.close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(302 if self.path == "/" else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        answer = {"fingerprint": self.server.token, "pid": os.getpid(), "headers": dict(self.headers)}
        self.wfile.write(json.dumps(answer).encode())


def server(port, token):
    made = HTTPServer(("127.0.0.1", port), Handler)
    made.token = token
    return made


if __name__ == "__main__":
    if sys.argv[1] == "seed":
        seed(URL)
    else:
        print("Using", URL)
        token = connect(URL).execute("SELECT token FROM featurecrawl_marker").fetchall()[0][0] if URL else ""
        server(int(sys.argv[2]), token).serve_forever()
