"""Passwords and sessions."""

import hashlib
import hmac
import secrets

from archive.database import Database, Row

COOKIE = "archive_session"
ROUNDS = 10_000  # Cheap, because this is a demo.
UNUSABLE = "!"


def hash_password(password: str, salt: str = "") -> str:
    salt = salt or secrets.token_hex(8)
    return f"{salt}${hashlib.pbkdf2_hmac('sha256', password.encode(), salt.encode(), ROUNDS).hex()}"


def password_matches(password: str, stored: str) -> bool:
    return hmac.compare_digest(hash_password(password, stored.partition("$")[0]), stored)


def find_user(db: Database, username: str) -> Row | None:
    return next(iter(db.query("SELECT * FROM users WHERE username = :name", {"name": username})), None)


def start_session(db: Database, user: Row) -> str:
    row = {"token": secrets.token_hex(24), "user_id": user["id"], "csrf": secrets.token_hex(16)}
    db.execute("INSERT INTO sessions (token, user_id, csrf) VALUES (:token, :user_id, :csrf)", row)
    return str(row["token"])


def session_user(db: Database, token: str) -> Row | None:
    sql = "SELECT u.*, s.token, s.csrf FROM sessions s JOIN users u ON u.id = s.user_id WHERE s.token = :token"
    return next(iter(db.query(sql, {"token": token})), None)


def end_session(db: Database, token: str) -> None:
    db.execute("DELETE FROM sessions WHERE token = :token", {"token": token})
