"""The lines of `walk.reads` and `login.upkeep`."""

import shlex
from dataclasses import dataclass
from typing import Self

import jmespath
from jmespath.exceptions import JMESPathError

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "QUERY", "SEARCH", "REPORT", "PROPFIND", "WS")


@dataclass(frozen=True)
class RequestRule:
    """`POST /rpc method=*.read|*.search`: a method, an address glob, and tests of the body that must all hold."""

    method: str
    address: str
    body: tuple[tuple[str, tuple[str, ...]], ...]

    @classmethod
    def parse(cls, line: str) -> Self:
        words = shlex.split(line)
        if len(words) < 2 or words[0].upper() not in METHODS or not all("=" in word for word in words[2:]):
            raise ValueError(f"cannot read '{line}'; write it like 'POST /api/query' or 'POST /rpc method=*.read'")
        tests = [word.split("=", 1) for word in words[2:]]
        for expression, _ in tests:
            try:
                jmespath.compile(expression)
            except JMESPathError:
                raise ValueError(f"'{expression}' in '{line}' is not a JMESPath expression") from None
        return cls(words[0].upper(), words[1], tuple((field, tuple(globs.split("|"))) for field, globs in tests))
