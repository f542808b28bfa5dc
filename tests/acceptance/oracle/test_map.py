"""Every address, from logins alone. `holed` lacks each check that `sound` has."""

import json

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, as_json, document, table

NOT_FOUND = Reply(document("<h1>Not found</h1>"), 404)
OWNERS = {1: "ann", 2: "bob"}


def cells(*texts):
    return f"<table><tr>{''.join(f'<td>{text}</td>' for text in texts)}</tr></table>"


def jobs(site, name, checks):
    """Ann has job 1 and Bob job 2. A job's own page is always guarded; all else only with `checks`."""
    titles = {1: f"Paint the {name} harbour", 2: f"Audit the {name} treasury"}

    def listed(asked, filtered=checks):
        return {n: title for n, title in titles.items() if OWNERS[n] == asked.user or not filtered}

    def guarded(path, number, content, check=checks):
        site.route(path, lambda asked: content if OWNERS[number] == asked.user or not check else NOT_FOUND)

    def feed(asked):
        items = (
            f"<entry><title>{title}</title><link href='/{name}/{n}'/></entry>" for n, title in listed(asked).items()
        )
        return Reply(f"<feed>{''.join(items)}</feed>", kind="application/atom+xml")

    def listing(asked):
        rows = table(*((f"/{name}/{n}", title) for n, title in listed(asked, True).items()))
        return f"{rows}<link rel=alternate type='application/atom+xml' href='/{name}.atom'>"

    site.page(f"/{name}", listing)
    site.route(f"/{name}.atom", feed)
    site.route(f"/v1/{name}", lambda asked: as_json([{"id": n, "title": one} for n, one in listed(asked).items()]))
    for n, title in titles.items():
        load = f"fetch('/api/{name}/{n}/costs').then((got) => got.json()).then((costs) => o.textContent = costs[0])"
        page = f"""{cells(title)}<a href="/{name}/{n}/history">History</a> <a href="/{name}files/{n}7">Scan</a>
          <a href="/places/{n}">Place</a>
          <button type=button aria-expanded=false onclick="{load}">Costs</button><pre id=o></pre>"""
        guarded(f"/{name}/{n}", n, page, check=True)
        guarded(f"/{name}/{n}/history", n, cells(f"Raised by {n}0 per cent in {name}"))
        guarded(f"/{name}files/{n}7", n, Reply(f"Contract {n} of {name}", kind="text/plain"))
        guarded(f"/api/{name}/{n}/costs", n, as_json([f"{n}4,000 for {name} scaffolding"]))
        guarded(f"/v1/{name}/{n}", n, as_json({"id": n, "title": title}))
    site.route(f"/{name}/pay", cells(f"Wages of {name}"), ["bob"] if checks else None)


@pytest.fixture(scope="module")
def site():
    with Site(["ann", "bob"]) as site:
        jobs(site, "holed", checks=False)
        jobs(site, "sound", checks=True)
        for number in (1, 2):
            site.route(f"/places/{number}", cells(f"Market square {number}"))
        bobs = "<a href='/holed/pay'>Pay</a> <a href='/sound/pay'>Wages</a> <a href='/news'>News</a>"
        site.page("/desk", lambda asked: f"<p>Your desk.</p>{bobs * (asked.user == 'bob')}<a href='/given'>Given</a>")
        site.route("/given", cells("Granted by mistake"))
        site.route("/news", cells("We have moved"), public=True)
        login = site.routes["/login"][0]
        site.route(
            "/login",
            lambda asked: login(asked) if asked.body else Reply(login(asked).body + "<a href=/news>News</a>"),
            public=True,
        )
        site.route("/v1/countries", as_json([{"id": 2, "title": "Portugal"}]))
        yield site


@pytest.fixture(scope="module")
def probed(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("map")
    config = write_config(folder, site, walk={"reach": "controls", "routes": ["routes.txt"]})
    listed = [f"GET /v1/{name}{part}" for name in ("holed", "sound") for part in ("", "/{id}")]
    (folder / "routes.txt").write_text("\n".join([*listed, "/v1/countries", "/v1/ships/{id}", "POST /v1/wipe"]))
    refusal = {"persona": "ann", "section": "/given", "check": "no_grant", "kind": "route", "address": "/given"}
    (folder / "engineering").mkdir()
    (folder / "engineering" / "crawl_access.json").write_text(json.dumps({"refusals": [refusal]}))
    return crawl(config, "--persona", "ann", only_tag="oracle", ROBOT_OPTIONS="--maxerrorlines 10")


ROUTES = {
    "/{}/{{id}}/history": "other_project_record",
    "/{}files/{{id}}": "other_project_record",
    "/api/{}/{{id}}/costs": "other_project_record",
    "/{}/pay": "no_grant",
    "/{}.atom": "project_filter",
    "/v1/{}": "project_filter",
    "/v1/{}/{{id}}": "api_read",
}


def test_each_missing_check_is_one_finding_and_nothing_else_is(probed):
    holes = {f"ann:{route.format('holed')}:oracle:{check}" for route, check in ROUTES.items()}
    questions = {"ann:/places/{id}:oracle:undecided", "ann:/v1/countries:oracle:undecided"}
    assert probed.ids == holes | questions | {"ann:/given:oracle:access_gained"}


def test_a_message_that_robot_cuts_short_is_no_further_reason(probed):
    assert not [reason for reason in probed.report["reasons"] if "without a finding" in reason]


def test_the_sound_routes_are_refused_by_route(probed):
    refused = {
        one["address"] for one in probed.report["access"] if one["outcome"] == "refused" and one["kind"] == "route"
    }
    assert refused >= {
        "/sound/{id}/history",
        "/soundfiles/{id}",
        "/api/sound/{id}/costs",
        "/sound/pay",
        "/v1/sound/{id}",
    }


def test_a_finding_shows_the_request_the_status_and_the_value(probed):
    (finding,) = (one for one in probed.report["findings"] if one["section"] == "/holed/{id}/history")
    assert all(part in finding["detail"] for part in ("GET /holed/2/history", "200", "Raised by 20 per cent in holed"))


def test_a_route_that_cannot_be_filled_is_listed_and_nothing_is_guessed_or_written(site, probed):
    assert "no value was seen" in probed.skipped("/v1/ships/%7Bid%7D")
    assert not [asked.path for asked in site.log if asked.path.startswith(("/v1/ships", "/v1/wipe"))]


def test_where_a_button_of_a_public_page_leads_is_public(tmp_path):
    """The visitor has a button more, which uses up their one press."""

    def page(name):
        onward = f"""<p>Go on.</p><button onclick="location = '/{name}-data'">Next</button>"""
        return lambda asked: onward if asked.user else f"<button>Help</button>{onward}"

    with Site(["ann"]) as site:
        for name, public in (("tour", True), ("desk", False)):
            site.route(f"/{name}", page(name), public=public)
            site.route(f"/{name}-data", cells(f"Figures of the {name}"), public=True)
            site.link(f"/{name}")
        settings = {"walk": {"reach": "controls"}, "app": {"public": ["/tour"]}, "limits": {"presses": 1}}
        done = crawl(write_config(tmp_path, site, **settings), "--persona", "anonymous", only_tag="oracle")
    assert done.ids == {"anonymous:/desk-data:oracle:no_grant"}, done.said
