"""Reading a TOML or JSON file that people write, with errors of one sentence."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from FeatureCrawl.model.errors import CrawlError, suggest

M = TypeVar("M", bound=BaseModel)

MAX_FILE_BYTES = 20_000_000
# pydantic's own messages for these speak of Python's types.
_PLAINLY = {
    **dict.fromkeys(("list_type", "tuple_type"), "write it as a list, in square brackets"),
    **dict.fromkeys(("model_type", "dict_type"), "write it as a table of keys and values"),
    "string_type": "write it as text, in quotes",
}


class Table(BaseModel):
    """A table in such a file. An unknown key is an error, and an attribute's docstring goes into the JSON Schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, str_strip_whitespace=True)


def _compiles(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except JMESPathError as error:
        raise ValueError(f"'{expression}' is not a JMESPath expression") from error
    return expression


JmesPath = Annotated[str, AfterValidator(_compiles)]


def read_text(path: Path) -> str:
    """A file's UTF-8 text, with or without a byte-order mark, with any line endings."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CrawlError(
                f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB: check that it is the right file."
            )
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CrawlError(f"{path} is not UTF-8 text: save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise CrawlError(f"Cannot read {path}: {error.strerror}.") from None


def read_file(path: Path, shape: type[M]) -> M:
    """Read a `.json` or TOML file as `shape`."""
    kind, parse = ("JSON", _json) if path.suffix.lower() == ".json" else ("TOML", tomllib.loads)
    try:
        return shape.model_validate(parse(read_text(path)))
    except ValidationError as error:
        # A mistyped key also shows as a missing one. The typo is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise CrawlError(f"{path}: {_explain(first, shape)}") from None
    except RecursionError:
        raise CrawlError(f"{path} is nested too deeply: check that it is the right file.") from None
    except ValueError as error:
        raise CrawlError(f"{path} is not valid {kind}: {error}; mend that line.") from None


def _json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_each_key_once)


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`json` keeps the last of two equal keys, and so would lose what a merge left in the first."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key}' is given twice, as after a merge, and only one could count")
        table[key] = value
    return table


def _explain(problem: Mapping[str, Any], shape: type[BaseModel]) -> str:
    steps = problem["loc"]
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"unknown key '{key}'; {suggest(str(steps[-1]), _keys_at(shape, steps[:-1]))}"
    if problem["type"] == "missing":
        return f"the key '{key}' is missing; add it."
    message = _PLAINLY.get(problem["type"]) or problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "string_too_short" and not problem["input"].strip():
        message = "it is empty; fill it in"
    message = message[:1].lower() + message[1:] + ("" if message.endswith("?") else ".")
    return f"'{key}': {message}" if key else message


def _keys_at(shape: type[BaseModel], steps: tuple[str | int, ...]) -> list[str]:
    for step in steps:
        if isinstance(step, str) and step in shape.model_fields:
            shape = _table_in(shape.model_fields[step].annotation) or shape
    return [field.alias or name for name, field in shape.model_fields.items()]


def _table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
