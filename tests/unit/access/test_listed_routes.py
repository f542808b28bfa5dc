"""Reading lists of routes, and filling them."""

import json

import pytest
from FeatureCrawl.access.map.catalogue import routes_of_files
from FeatureCrawl.access.map.description import find_description
from FeatureCrawl.access.map.filling import Fillings
from FeatureCrawl.access.map.listed import MOST_BYTES, routes_in
from FeatureCrawl.access.map.pool import Pool
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Request, Site
from support import site as mock

SWAGGER = {"swagger": "2.0", "basePath": "/v1", "paths": {"/jobs/{id}": {"get": {}}, "/wipe": {"post": {}}}}
OPENAPI = """openapi: 3.1.0
servers: [{url: "https://elsewhere.example/{version}", variables: {version: {default: v1}}}]
paths:
  /jobs/{id}: {$ref: "#/components/pathItems/job"}
  /wipe: {delete: {}}
components: {pathItems: {job: {get: {parameters: [{name: sort, in: query}]}}}}
"""
LINES = "# ours\nget /v1/jobs/{id}\n\nPOST /v1/wipe\n"


@pytest.mark.parametrize("text", [json.dumps(SWAGGER, indent=1), OPENAPI, LINES])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_format_gives_its_reads_however_it_is_saved(text, encoding):
    assert routes_in(text.replace("\n", "\r\n").encode(encoding), "routes") == ["/v1/jobs/{id}"]


def test_a_required_parameter_is_a_part():
    text = OPENAPI.replace("in: query", "in: query, required: true")
    assert routes_in(text.encode(), "routes") == ["/v1/jobs/{id}?sort={sort}"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ('{"openapi": ', "malformed"),
        ("openapi: [", "malformed"),
        ("<html>", "neither"),
        ("/jobs\nnonsense here", "'nonsense here' is not a path"),
        ("openapi: 3\npaths: {/a: {get: 5}}", "does not follow OpenAPI"),
        (OPENAPI.replace("#/components", "other.yaml#/components"), "other.yaml"),
        (OPENAPI.replace("#/components/pathItems/job", "#/paths/~1jobs~1{id}"), "leads to itself"),
        pytest.param("a: " + "[" * 500, "nested too deeply", id="deep"),
        pytest.param("/" * (MOST_BYTES + 1), "over 10 MB", id="large"),
    ],
)
def test_a_bad_list_gets_its_cause(text, cause):
    with pytest.raises(CrawlError, match=cause):
        routes_in(text.encode(), "routes")


def test_a_missing_file_is_named_and_an_address_is_left_for_later(tmp_path):
    assert routes_of_files(["/api/schema/"], tmp_path) == {}
    with pytest.raises(CrawlError, match=r"openapi\.json"):
        routes_of_files(["openapi.json"], tmp_path)


def test_parts_are_filled_from_lists_and_addresses_of_the_same_kind():
    templates = ["/orgs", "/orgs/{org}/teams", "/repos/search", "/repos/{owner}/{repo}/issues", "/ships/{id}"]
    fillings = Fillings(Site("http://app"), templates)
    body = [{"id": 3, "name": "acme", "best": "http://app/repos/acme/tools", "other": "http://far/repos/a/b"}]
    fillings.learn_answer("/orgs", (), Exchange(Request("GET", "http://app/orgs"), 200, body=json.dumps(body).encode()))
    assert [fillings.of(one) for one in templates] == [[()], [("acme",)], [()], [("acme", "tools")], []]


@pytest.mark.parametrize(
    ("served_at", "found"), [("/openapi.json", "/openapi.json"), ("/my/schema", "/my/schema"), ("/unknown", "")]
)
def test_a_description_is_found_by_a_link_or_at_a_usual_address(served_at, found):
    with mock.Site() as app:
        app.route("/swagger.json", "<p>A page, and no description.</p>", public=True)
        app.route(served_at, mock.as_json(SWAGGER), public=True)
        pool = Pool(app.url, Limits(), 0, False)

        def fetch(urls):
            return [pool.send(Request("GET", url)) for url in urls]

        assert find_description(Site(app.url), [f"{app.url}/my/schema"], fetch) == found
