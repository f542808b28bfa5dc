"""The config's JSON Schema, for editors."""

import json
from pathlib import Path

from FeatureCrawl.config.schema import Config

SHIPPED = Path(__file__).with_name("featurecrawl.schema.json")
"""`python -m FeatureCrawl.config.json_schema` writes it."""


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}
    # A single selector stands for a list of one.
    logout = schema["$defs"]["Login"]["properties"]["logout"]
    logout["type"] = ["array", "string"]
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    SHIPPED.write_text(schema_text(), encoding="utf-8")
