"""Finding lists of routes, and filling them."""

import json

import pytest
from FeatureCrawl.access.description import find_description
from FeatureCrawl.access.listed import Listed
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Cell, Table
from FeatureCrawl.access.views import Views
from FeatureCrawl.config.schema import Limits, Signals
from FeatureCrawl.model.observation import Exchange, Request, Site
from FeatureCrawl.net.client import Client
from FeatureCrawl.reading.answer import read_answer
from support import site as mock

SWAGGER = {"swagger": "2.0", "basePath": "/v1", "paths": {"/jobs/{id}": {"get": {}}, "/wipe": {"post": {}}}}


def test_parts_are_filled_from_lists_and_addresses_of_the_same_kind():
    templates = ["/orgs", "/orgs/{org}/teams", "/repos/search", "/repos/{owner}/{repo}/issues", "/ships/{id}"]
    table, routes = Table(["root"], Views()), Routes()
    listed = Listed(templates, Site("http://app"), table, routes, most=12)
    orgs, _ = listed.fill(Records(table, routes))
    body = [{"id": 3, "name": "acme", "best": "http://app/repos/acme/tools", "other": "http://far/repos/a/b"}]
    orgs.cells["root"] = Cell(
        orgs.request, read_answer(Exchange(orgs.request, 200, body=json.dumps(body).encode()), Signals())
    )
    orgs.is_sent = True
    filled = [row.request.url for row in listed.fill(Records(table, routes))]
    assert filled == ["http://app/orgs/acme/teams", "http://app/repos/acme/tools/issues"]


@pytest.mark.parametrize(
    ("served_at", "found"), [("/openapi.json", "/openapi.json"), ("/my/schema", "/my/schema"), ("/unknown", "")]
)
def test_a_description_is_found_by_a_link_or_at_a_usual_address(served_at, found):
    with mock.Site() as app:
        app.route("/swagger.json", "<p>A page, and no description.</p>", public=True)
        app.route(served_at, mock.as_json(SWAGGER), public=True)

        def fetch(urls):
            return Client(Limits(), False).send_each([Request("GET", url) for url in urls])

        assert find_description(Site(app.url), [f"{app.url}/my/schema"], fetch) == found
