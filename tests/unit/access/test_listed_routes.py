"""Finding lists of routes, and filling them."""

import json

import pytest
from FeatureCrawl.access.map.description import find_description
from FeatureCrawl.access.map.filling import Fillings
from FeatureCrawl.access.map.pool import Pool
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.observation import Exchange, Request, Site
from support import site as mock

SWAGGER = {"swagger": "2.0", "basePath": "/v1", "paths": {"/jobs/{id}": {"get": {}}, "/wipe": {"post": {}}}}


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
