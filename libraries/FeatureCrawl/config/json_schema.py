"""The config's JSON Schema, for editors."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from FeatureCrawl.config.schema import Config

SHIPPED = Path(__file__).with_name("featurecrawl.schema.json")
"""`python -m FeatureCrawl.config.json_schema` writes it."""


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}
    tables = {"Config": schema, **schema["$defs"]}
    for table, key, text in _docstrings():
        if key in (keys := tables.get(table, {}).get("properties", {})):
            keys[key] = dict(sorted({**keys[key], "description": text}.items()))
    # A single selector stands for a list of one.
    logout = schema["$defs"]["Login"]["properties"]["logout"]
    logout["type"] = ["array", "string"]
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def _docstrings() -> Iterator[tuple[str, str, str]]:
    """Each attribute's, with its table and key. pydantic can read them, but then does so in every process."""
    for path in SHIPPED.parent.glob("*.py"):
        for table in (node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ClassDef)):
            for pair in pairwise(table.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(text))):
                        yield table.name, key, inspect.cleandoc(text)


if __name__ == "__main__":
    SHIPPED.write_text(schema_text(), encoding="utf-8")
