"""What can be found wrong with a script of SQL where there is no database to ask."""

import re
import sqlite3
from contextlib import closing

_PLAIN_QUOTES = r"""'[^']*+' | "[^"]*+" """
_QUOTED = {
    "sqlite": rf"{_PLAIN_QUOTES} | `[^`]*+` | \[[^\]]*+\] | --[^\n]*",
    "postgresql": rf"\b[eE]'(?:[^'\\]|\\.|'')*+' | {_PLAIN_QUOTES} | (?<![\w$])(?P<tag>\$\w*\$).*?(?P=tag) | --[^\n]*",
    "mysql": r"""'(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | `[^`]*+` | (?:--\s|\#)[^\n]*""",
}
_SQLITE_CANNOT_PARSE = re.compile(r"syntax error|unrecognized token|incomplete input")
_DIALECTS = {"postgres": "postgresql", "mariadb": "mysql"}


def syntax_fault(script: str, scheme: str) -> str:
    """The fault, or "". `scheme` is that of the database's URL; with none, any dialect will do.

    SQLite's own parser is at hand. Of the others, only quotes and parentheses are checked: the parsers that need no
    server refuse statements that pg_dump writes.
    """
    if not scheme:
        faults = [_unclosed(script, dialect) for dialect in _QUOTED]
        return faults[0] if all(faults) else ""
    dialect = _DIALECTS.get(scheme, scheme)
    return _unclosed(script, dialect) or (_refused_by_sqlite(script) if dialect == "sqlite" else "")


def _unclosed(script: str, dialect: str) -> str:
    tokens = re.compile(rf"""{_QUOTED[dialect]} | /\*.*?\*/ | (?P<mark>['"()]|/\*)""", re.VERBOSE | re.DOTALL)
    opened = []
    for token in tokens.finditer(script):
        if token["mark"] == "(":
            opened.append(token.start())
        elif token["mark"] == ")" and opened:
            opened.pop()
        elif token["mark"]:
            return f"the {token['mark']} in line {_line(script, token.start())} has no partner"
    return f"the ( in line {_line(script, opened[0])} has no partner" if opened else ""


def _refused_by_sqlite(script: str) -> str:
    """Each statement is parsed, and then refused the right to run."""
    start = 0
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.set_authorizer(lambda *_: sqlite3.SQLITE_DENY)
        for end in re.finditer(r";|\Z", script):
            statement = script[start : end.end()]
            if end[0] and not sqlite3.complete_statement(statement):
                continue
            try:
                connection.execute(statement)
            except sqlite3.Error as error:
                if _SQLITE_CANNOT_PARSE.search(str(error)):
                    return f"{error} in the statement that ends in line {_line(script.rstrip(), end.start())}"
            start = end.end()
    return ""


def _line(script: str, position: int) -> int:
    return script.count("\n", 0, position) + 1
