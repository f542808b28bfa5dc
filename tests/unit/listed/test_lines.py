"""Lists with one route a line. `printed/` holds what Rails 6.1 and Flask 3.1 print for two small applications."""

from pathlib import Path

import pytest
from FeatureCrawl.listed import ListedRoute, routes_in, routes_of_files, routes_of_lines
from FeatureCrawl.model.errors import CrawlError

PRINTED = Path(__file__).with_name("printed")
RAILS = [
    "GET / welcome#index",
    "GET /health",
    "GET /old/{id}",
    "GET /ping",
    *(f"{method} /hook hooks#take" for method in ("GET", "POST", "PUT", "PATCH", "DELETE")),
    "PROPFIND /dav dav#find",
    "GET /about pages#about",
    "GET /{locale}/about pages#about",
    "GET /{locale} pages#home",
    "PATCH /admin/users/{id} admin/users#update",
    "PUT /admin/users/{id} admin/users#update",
    "GET /feed feeds#show",
    "GET /{path} errors#missing",
    "GET /blog/ blog/posts#index",
    "GET /blog/posts/{id} blog/posts#show",
    "DELETE /blog/posts/{id} blog/posts#destroy",
]
FLASK = [
    "GET / index",
    "GET /orders/{state}/{lang}/ orders.by_state",
    "DELETE /orders/{key}/lines/{line} orders.drop_line",
    "GET /orders/{order_id} orders.show",
    "POST /orders/{order_id} orders.show",
    "GET /static/{filename} static",
]
EXPECTED = {
    "rails.txt": RAILS,
    "rails-expanded.txt": RAILS,
    "flask.txt": FLASK,
    "flask-hosts.txt": FLASK,
    "flask-subdomains.txt": [FLASK[0], "GET /me me", *FLASK[1:]],
}


def read(text, encoding="utf-8"):
    routes = routes_in(text.encode(encoding), "routes")
    return [f"{route.method} {route.template} {route.action}".strip() for route in routes]


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("before", ["", "$ print the routes\nDEPRECATION WARNING: see /docs (at line 3)\n\n"])
def test_what_a_framework_prints_reads_however_it_is_saved(name, encoding, before):
    text = before + (PRINTED / name).read_text()
    assert read(text.replace("\n", "\r\n"), encoding) == EXPECTED[name]


@pytest.mark.parametrize(("name", "word"), [("rails.txt", "admin/users"), ("flask.txt", "orders.show")])
def test_rows_that_were_picked_out_need_no_header(name, word):
    rows = [row for row in (PRINTED / name).read_text().splitlines() if word in row]
    assert read("\n".join(rows)) == [route for route in EXPECTED[name] if word in route]


@pytest.mark.parametrize(
    ("line", "templates"),
    [
        ("/jobs/:id/notes/:note_id", ["/jobs/{id}/notes/{note_id}"]),
        ("/jobs/<int:id>/<slug>", ["/jobs/{id}/{slug}"]),
        (r"/jobs/{id:\d{1,4}}/{rest:path}", ["/jobs/{id}/{rest}"]),
        (r"/jobs/:id(\d+)/(?P<day>\d+)", ["/jobs/{id}/{day}"]),
        ("/files/*path", ["/files/{path}"]),
        ("/versions.:format?from=:day", ["/versions.{format}?from={day}"]),
        ("/jobs/:id?", ["/jobs", "/jobs/{id}"]),
        ("/jobs/{id?}", ["/jobs", "/jobs/{id}"]),
        ("/log(/:year(/:month))(.:format)", ["/log", "/log/{year}", "/log/{year}/{month}"]),
        ("/jobs  # all of them", ["/jobs"]),
    ],
)
def test_each_way_to_write_a_part(line, templates):
    assert routes_of_lines([line], "routes") == [ListedRoute("GET", template) for template in templates]


@pytest.mark.parametrize(
    "path",
    ["/jobs/{id}:cancel", "/wiki/Special:Search", "/wiki/Mercury_(planet)", "/Products({id})", "/#/a/{job-id}?q={q}"],
)
def test_colons_and_parentheses_of_an_address_stay(path):
    assert read(path) == [f"GET {path}"]


def test_a_line_may_name_any_methods():
    assert read("# ours\nget|Post /a\n\nPUT, DELETE\t/b\n/a") == ["GET /a", "POST /a", "PUT /b", "DELETE /b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("/jobs\nnonsense here", "'nonsense here' is not a path"),
        ("GET /my jobs", "'GET /my jobs' is not a path"),
        ("Name Verb Path\nroot GET / a#b", "'Name Verb Path' is not a path"),
        ("/caf\xe9s", "it is not UTF-8"),
        ("/a" + "(/b)" * 7, "over 6 optional parts"),
        ("Prefix Verb URI Pattern Controller#Action\nRoutes for Blog:\nGET / a#b", "where Blog is mounted"),
        pytest.param("/" + "<" * 5_000, "over 2,000 characters", id="long"),
        pytest.param("/a(/b)(/c)(/d)(/e)(/f)(/g)\n" * 1_000, "over 50,000 routes", id="many"),
        pytest.param("/" * 10_000_001, "over 10 MB", id="large"),
    ],
)
def test_a_bad_list_gets_its_cause(text, cause):
    with pytest.raises(CrawlError, match=f"Cannot take routes from routes, as .*{cause}"):
        read(text, "cp1252")


def test_a_missing_file_is_named_and_an_address_is_left_for_later(tmp_path):
    assert routes_of_files(["/api/schema/"], tmp_path) == {}
    with pytest.raises(CrawlError, match=r"openapi\.json"):
        routes_of_files(["openapi.json"], tmp_path)
