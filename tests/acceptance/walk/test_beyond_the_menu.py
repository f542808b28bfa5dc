"""`walk.depth`, `walk.also`, sitemaps, sampling, `signals.api_error` and the limits."""

import pytest
from support.crawling import crawl, write_config
from support.live import never_answers
from support.site import Reply, Site, as_json, table

TEXT = "<h1>Page</h1><p>Some text.</p>"


def links(*addresses):
    return "<h1>Links</h1>" + "".join(f'<p><a href="{address}">See {address}</a></p>' for address in addresses)


def sitemap(kind, item, urls):
    entries = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
    return Reply(f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>', kind="text/xml")


def calendar(asked):
    month = int(asked.query.get("month", 0))
    return links(f"/calendar?month={month + 1}", f"/calendar?month={month - 1}", f"/calendar?month={month}&tag=a")


@pytest.fixture(scope="module")
def site():
    with Site(["root"]) as site:
        site.page("/orders", table(*((f"/orders/{number}", f"Order {number}") for number in range(17, 22))))
        site.page("/calendar", calendar)
        site.page("/help", links("/help/start", "/help/terms", "/logout"))
        site.route("/help/start", links("/faq"))
        site.route("/help/terms", TEXT)
        site.route("/faq", links("/too-deep"))
        for path in ("/orders/17", "/orders/19", "/unlinked", "/mapped", "/news/1", "/news/2", "/news/3"):
            site.route(path, TEXT)
        site.route("/orders/18", f"{TEXT}<script>null.x</script>")
        site.route("/sitemap.xml", sitemap("sitemapindex", "sitemap", [f"{site.url}/part.xml"]))
        mapped = [site.url + path for path in ("/mapped", "/news/1", "/news/2", "/news/3", "/logout")]
        site.route("/part.xml", sitemap("urlset", "url", mapped))
        site.page("/own-error", f"{TEXT}<script>fetch('/api/failed')</script>")
        site.page("/own-success", f"{TEXT}<script>fetch('/api/not-ok')</script>")
        site.route("/api/failed", as_json({"result": "failure", "why": "E42"}))
        site.route("/api/not-ok", as_json({"ok": False}, 404))
        yield site


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    walk = {"depth": 2, "also": ["/unlinked", "/sitemap.xml"], "records_per_route": 2}
    signals = {"api_error": "body.result == 'failure' && body.why"}
    return crawl(write_config(tmp_path_factory.mktemp("beyond"), site, walk=walk, signals=signals), only_tag="walk")


def test_links_are_followed_to_the_depth_and_no_further(crawled, site):
    assert {"root:/help/start:area", "root:/help/terms:area", "root:/faq:area"} <= crawled.pages
    assert not site.requested("/too-deep")
    assert not site.requested("/logout")


def test_added_addresses_and_those_of_a_sitemap_are_walked(crawled):
    assert {"root:/unlinked:area", "root:/mapped:area", "root:/news/{id}:area"} <= crawled.pages


def test_records_of_one_route_are_one_page_and_a_stated_number_is_opened(crawled, site):
    opened = {asked.path for asked in site.log if asked.path.startswith(("/orders/", "/news/"))}
    assert opened == {"/orders/17", "/orders/18", "/news/1", "/news/2"}
    assert "root:/orders:edit:js_error" in crawled.ids


def test_an_endless_calendar_is_cut_and_the_cut_is_listed(crawled, site):
    assert {tuple(asked.query.values()) for asked in site.requested("/calendar")} == {(), ("1",)}
    assert "walk.records_per_route" in crawled.skipped("/calendar?month=-1")


def test_an_expression_replaces_the_rules_for_api_errors(crawled):
    assert crawled.ids - {"root:/orders:edit:js_error"} == {"root:/own-error:area:api:E42"}


def test_too_many_pages_end_the_run_before_the_walk(tmp_path):
    with Site(["root"]) as site:
        for name in "abc":
            site.page(f"/{name}", TEXT)
        crawled = crawl(write_config(tmp_path, site, limits={"pages": 2}), only_tag="walk")
    assert (crawled.code, crawled.pages) == (2, set())
    assert "limits.pages" in crawled.said


def test_too_much_time_ends_the_run(tmp_path):
    with Site(["root"]) as site:
        site.page("/a", TEXT)
        crawled = crawl(write_config(tmp_path, site, limits={"minutes": 0.001}), only_tag="walk")
    assert crawled.code == 2
    assert "limits.minutes" in crawled.said


def test_waits_are_bounded_and_too_large_an_answer_ends_the_run(tmp_path):
    with Site(["root"]) as site:
        site.page("/hangs", never_answers(site))
        site.page("/long-poll", f"{TEXT}<script>fetch('/hangs')</script>")
        site.page("/huge", "x " * 100_000)
        limits = {"load_seconds": 5, "long_poll_seconds": 0.5, "answer_mb": 0.1}
        crawled = crawl(write_config(tmp_path, site, limits=limits), only_tag="walk")
    assert crawled.ids == {"root:/hangs:list:load"}
    assert "root:/long-poll:area" in crawled.pages
    assert "long poll" in crawled.skipped("/hangs")
    assert crawled.code == 2
    assert "/huge is over 0.1 MB" in crawled.said
