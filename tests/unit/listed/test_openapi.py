"""The routes of an OpenAPI description."""

import json

import pytest
from FeatureCrawl.listed import ListedRoute, routes_in, routes_of_files
from FeatureCrawl.model.errors import CrawlError

SWAGGER = {"swagger": "2.0", "basePath": "/v1", "paths": {"/jobs/{id}": {"get": {}}, "/wipe": {"delete": {}}}}
OPENAPI = """openapi: 3.1.0
servers: [{url: "https://elsewhere.example/{version}", variables: {version: {default: v1}}}]
paths:
  /jobs/{id}: {$ref: "#/components/pathItems/job"}
  /wipe: {delete: {}}
components: {pathItems: {job: {get: {parameters: [{name: sort, in: query}]}}}}
"""


def templates(text, source="routes"):
    return [route.template for route in routes_in(text.encode(), source)]


def doubling(step):
    levels = [f"a{level}: &a{level} " + step.replace("@", f"*a{level - 1}") for level in range(1, 60)]
    return "\n".join(["openapi: 3.0.0", "paths: {}", "a0: &a0 {key: value}", *levels])


@pytest.mark.parametrize("text", [json.dumps(SWAGGER, indent=1), OPENAPI])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_version_gives_its_routes_however_it_is_saved(text, encoding):
    routes = routes_in(text.replace("\n", "\r\n").encode(encoding), "routes")
    assert routes == [ListedRoute("GET", "/v1/jobs/{id}"), ListedRoute("DELETE", "/v1/wipe")]


@pytest.mark.parametrize("spelling", ["true", "True", "TRUE", "yes", "'true'"])
def test_a_required_parameter_is_a_part(spelling):
    assert templates(OPENAPI.replace("in: query", f"in: query, required: {spelling}"))[0] == "/v1/jobs/{id}?sort={sort}"


def test_an_operation_may_make_a_parameter_optional():
    text = """openapi: 3.0.0
paths:
  /a:
    parameters: [{name: on, in: Query, required: true}]
    get: {parameters: [{name: on, in: query, required: False}]}
    post:
"""
    assert templates(text) == ["/a", "/a?on={on}"]


def test_merge_keys_are_followed_and_the_nearest_wins():
    text = """openapi: 3.0.0
x-read: &read {get: {operationId: read}}
x-other: &other {get: {operationId: other}, put: {operationId: other}}
x-paths: &paths {/shared: {<<: *read}}
paths:
  <<: *paths
  /both: {put: {operationId: own}, <<: [*read, *other]}
"""
    assert routes_in(text.encode(), "routes") == [
        ListedRoute("GET", "/shared", "read"),
        ListedRoute("GET", "/both", "read"),
        ListedRoute("PUT", "/both", "own"),
    ]


def test_the_nearest_servers_count():
    text = """openapi: 3.0.0
servers: [{url: "/{v}", variables: {v: {default: 1.10}}}]
paths:
  /a: {servers: [], get: {}}
  /b: {servers: [{url: /path}], get: {}, put: {servers: [{url: "https://x.example/operation/"}]}}
"""
    assert templates(text) == ["/1.10/a", "/path/b", "/operation/b"]


@pytest.mark.parametrize(
    ("server", "of_a_file", "of_an_address"),
    [
        ("./", "", "/api/docs"),
        (".", "", "/api/docs"),
        ("../v1", "/v1", "/api/v1"),
        ("v1.0/", "/v1.0", "/api/docs/v1.0"),
        ("/", "", ""),
        ("localhost:8000/v1", "/v1", "/v1"),
        ("api.example.com", "", ""),
    ],
)
def test_a_relative_server_starts_at_the_description(tmp_path, server, of_a_file, of_an_address):
    text = json.dumps({"openapi": "3.0.0", "servers": [{"url": server}], "paths": {"/orders": {"get": {}}}})
    (file := tmp_path / "openapi.json").write_text(text)
    assert routes_of_files([str(file)], tmp_path) == {str(file): [ListedRoute("GET", f"{of_a_file}/orders")]}
    assert templates(text, "/api/docs/openapi.json") == [f"{of_an_address}/orders"]


def test_what_no_route_needs_cannot_spoil_the_list():
    text = """openapi: 3.0.0
summary: GET /a
x-cloud: !Sub {since: 0000-00-00, op: =}
paths:
  /a: {get: {responses: {200: {content: {a/b: {example: {$ref: "https://elsewhere.example/x"}}}}}}}
  /b: {post: {requestBody: {$ref: "other.yaml#/b"}}, put: {parameters: [{$ref: "#/gone"}]}}
"""
    read, post, put = routes_in(text.encode(), "routes")
    assert (read, post.template) == (ListedRoute("GET", "/a"), "/b")
    assert "other.yaml" in post.problem
    assert put.problem == "the $ref '#/gone' leads nowhere"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"openapi": ', "malformed"),
        ("openapi: [", "malformed"),
        ("openapi: {<<: 5}", "malformed"),
        ("openapi: &itself {<<: *itself}", "malformed"),
        ("<html>", "neither"),
        ("openapi: 3\npaths: {/a: {get: 5}}", "/a does not follow OpenAPI"),
        (OPENAPI.replace("#/components", "other.yaml#/components"), "other.yaml"),
        (OPENAPI.replace("pathItems/job", "pathItems/jbo"), "jbo' leads nowhere"),
        (OPENAPI.replace("#/components/pathItems/job", "#/paths/~1jobs~1{id}"), "leads to itself"),
        pytest.param("a: " + "[" * 500, "nested too deeply", id="deep"),
        pytest.param(doubling("{<<: [@, @]}"), "aliases written out", id="merge-bomb"),
        pytest.param(doubling("[@, @]"), "aliases written out", id="alias-bomb"),
    ],
)
def test_a_bad_description_gets_its_cause(text, cause):
    with pytest.raises(CrawlError, match=cause):
        templates(text)
