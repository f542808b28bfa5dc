"""The example body of a write that OpenAPI describes."""

import json
import re

import pytest
from FeatureCrawl.listed import routes_in
from hypothesis import given, settings
from hypothesis import strategies as st

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
UUID = "00000000-0000-4000-8000-000000000001"


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def needing(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


def write_of(operation, **root):
    description = {"openapi": "3.1.0", "paths": {"/a": {"post": operation}}, **root}
    (route,) = routes_in(json.dumps(description).encode(), "routes")
    return route


def write(schema, **schemas):
    return write_of(
        {"requestBody": {"content": {"application/json": {"schema": schema}}}}, components={"schemas": schemas}
    )


def test_a_body_has_what_is_required_and_what_names_a_record():
    optional = {
        "id": {"type": "string", "format": "uuid"},
        "note": TEXT,
        "paid": WHOLE,
        "has_id": {"type": "boolean"},
        "author_id": {"type": "integer", "readOnly": True},
        "project_id": WHOLE,
        "ownerId": TEXT,
        "tag_ids": {"type": "array", "items": WHOLE},
        "folder": {"type": "string", "format": "uuid"},
        "team": {"properties": {"id": WHOLE, "name": TEXT}},
        "address": {"properties": {"city": TEXT}},
        "broken": ref("gone"),
    }
    route = write({"allOf": [needing(title=TEXT, created={"readOnly": True}), {"properties": optional}]})
    assert route.body == {
        "title": "text",
        "project_id": 1,
        "ownerId": "text",
        "tag_ids": [1],
        "folder": UUID,
        "team": {"id": 1},
    }
    assert route.references == (("project_id",), ("ownerId",), ("tag_ids", 0), ("folder",), ("team", "id"))
    assert route in {route}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"const": 0}, 0),
        (TEXT | {"example": "Ada", "default": "Bo"}, "Ada"),
        (TEXT | {"examples": [1234]}, "1234"),
        (WHOLE | {"example": "many", "default": 0}, 0),
        (WHOLE | {"example": 3, "minimum": 5}, 5),
        ({"enum": [None, "a", "b"], "example": "z"}, "a"),
        ({"enum": ["a", "b"], "default": "b"}, "b"),
        (TEXT | {"format": "date-time"}, "2031-05-14T10:30:00Z"),
        (TEXT | {"minLength": 6}, "texttt"),
        (TEXT | {"maxLength": 2}, "te"),
        (TEXT | {"pattern": r"^[A-Z]{2}-\d+$"}, "AA-0"),
        (TEXT | {"pattern": r"^\p{L}+$"}, "text"),
        ({"type": ["null", "boolean"]}, False),
        ({"type": "number", "minimum": 0, "maximum": 1, "exclusiveMinimum": True, "exclusiveMaximum": True}, 0.5),
        ({"anyOf": [{"type": "null"}, WHOLE]}, 1),
        ({"allOf": [WHOLE | {"minimum": 3}, {"minimum": 7}]}, 7),
        ({"type": "array", "items": WHOLE, "minItems": 2, "uniqueItems": True}, [1, 2]),
        ({"type": "array", "prefixItems": [WHOLE, TEXT], "items": False}, [1, "1text"]),
        ({"type": "array", "maxItems": 0}, []),
        ({"type": "object", "example": {"$ref": "not/followed"}}, {"$ref": "not/followed"}),
        ({"minProperties": 1, "properties": {"a": WHOLE, "b": WHOLE}}, {"a": 1}),
    ],
)
def test_a_value_meets_its_schema(schema, value):
    assert json.dumps(write(needing(field=schema)).body) == json.dumps({"field": value})


@settings(max_examples=60, deadline=None)
@given(st.integers(-99, 99), st.integers(1, 9), st.integers(1, 50), st.integers(1, 50))
def test_a_number_is_found_wherever_there_is_one(times, step, below, above):
    low, high = times * step - below, times * step + above
    number = write(WHOLE | {"exclusiveMinimum": low, "exclusiveMaximum": high, "multipleOf": step}).body
    assert (low < number < high, number % step) == (True, 0)


def test_a_branch_is_named_by_its_discriminator():
    pet = {"oneOf": [ref("Cat")], "discriminator": {"propertyName": "kind", "mapping": {"cat": "Cat"}}}
    cat = {"allOf": [ref("Pet"), needing(lives=WHOLE)]}
    assert write(ref("Pet"), Pet=pet | needing(kind=TEXT), Cat=cat).body == {"kind": "cat", "lives": 1}


def test_a_schema_that_holds_itself_ends():
    node = needing(
        children={"type": "array", "items": ref("Node")},
        parent={"oneOf": [ref("Node"), {"type": "null"}]},
        twin={"allOf": [ref("Node")], "nullable": True},
    )
    assert write(ref("Node"), Node=node).body == {"children": [], "parent": None, "twin": None}


def test_a_wide_web_of_optional_objects_still_gives_a_body():
    links = {f"to{number}": ref(number) for number in range(40)}
    schemas = {str(number): {"properties": links | {"last_id": WHOLE}} for number in range(40)}
    assert write(ref(0), **schemas).references[-1] == ("last_id",)


@pytest.mark.parametrize(
    ("schema", "problem"),
    [
        (ref("Endless"), "no finite body"),
        (ref(0), "over 20,000 steps"),
        (TEXT | {"minLength": 10**10}, "over 20,000 steps"),
        (TEXT | {"pattern": "((a{999}){999}){999}"}, "over 20,000 steps"),
        ({"type": "array", "minItems": 10**10}, "over 20,000 steps"),
        (WHOLE | {"minimum": "few"}, "does not follow OpenAPI"),
    ],
)
def test_a_body_that_cannot_be_built_says_why(schema, problem):
    doubling = {str(level): needing(a=ref(level + 1), b=ref(level + 1)) for level in range(40)}
    route = write(schema, Endless=needing(next=ref("Endless")), **doubling | {"40": TEXT})
    assert route.body is None
    assert re.search(problem, route.problem)


def test_json_is_preferred_and_takes_its_values_from_the_example():
    media = {"schema": needing(name=TEXT), "examples": {"first": {"value": {"name": "Ada", "note": "long"}}}}
    route = write_of({"requestBody": {"content": {"text/xml": {}, "application/vnd.api+json": media}}})
    assert (route.content_type, route.body) == ("application/vnd.api+json", {"name": "Ada"})


def test_version_2_has_its_body_among_the_parameters():
    route = write_of({"parameters": [{"in": "body", "name": "body", "schema": needing(job_id=WHOLE)}]})
    assert (route.content_type, route.body) == ("application/json", {"job_id": 1})
    fields = [{"name": "title", "required": True, **TEXT}, {"name": "note", **TEXT}, {"name": "job[user_id]", **WHOLE}]
    route = write_of({"parameters": [field | {"in": "formData"} for field in fields]})
    assert (route.content_type, route.body) == (
        "application/x-www-form-urlencoded",
        {"title": "text", "job[user_id]": 1},
    )


def test_yaml_values_have_the_types_of_json():
    text = """openapi: 3.0.0
paths:
  /a:
    put:
      requestBody:
        content:
          application/json:
            schema: {required: [country, day, price, sent, zip], properties: {price: {type: number}}}
            example: {country: NO, day: 2031-05-14, price: 9.90, sent: True, zip: 01234}
"""
    (route,) = routes_in(text.encode(), "routes")
    assert route.body == {"country": "NO", "day": "2031-05-14", "price": 9.9, "sent": True, "zip": "01234"}
