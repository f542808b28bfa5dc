"""`--since`: a run goes deep only on pages that differ from an earlier run's."""

import secrets
import time

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, as_json, table

PAGES = ("same", "text", "script", "control")


class Release:
    changed = False


def page(name):
    def content(_):
        heading = "New words" if Release.changed and name == "text" else "Old words"
        more = "<button>Fold</button>" if Release.changed and name == "control" else ""
        return f"""<h1>{heading}</h1><p>Drawn at {time.time()}</p>{more}<a href="/{name}/more">More</a>
        <script>const token = "{secrets.token_urlsafe(24)}"</script><script src="/{name}.js"></script>
        <button onclick="fetch('/api/{name}')">Look up</button>"""

    return content


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        for name in PAGES:
            site.page(f"/{name}", page(name))
            site.route(f"/{name}/more", '<h1>More</h1><a href="/stock">Stock</a>' if name == "same" else "<p>More</p>")
            site.route(f"/api/{name}", lambda _: as_json({}, 500 if Release.changed else 200))
            site.route(f"/{name}.js", Reply("var one = 1", kind="text/javascript"))
        site.route("/script.js", lambda _: Reply(f"var one = {1 + Release.changed}", kind="text/javascript"))
        # The editor is led to the stock only by a page that stays as it is, and root also by one that changes.
        site.page("/office", lambda _: f'<h1>Office {"again" * Release.changed}</h1><a href="/stock">All</a>', ["root"])
        site.route("/stock", table(("/stock", "Brass hinges"), ("/stock", "Copper nails")))
        yield site


@pytest.fixture(scope="module")
def runs(site, tmp_path_factory):
    config = write_config(tmp_path_factory.mktemp("since"), site, walk={"reach": "controls"})
    first = crawl(config, out=config.parent / "first")
    assert first.code == 0, first.said
    Release.changed = True
    return config, first, crawl(config, "--since", first.out, "--update")


def test_only_pages_that_differ_are_used(runs):
    *_, later = runs
    assert later.ids == {
        f"{persona}:/{name}:area>Look-up:http:500" for persona in ("root", "editor") for name in PAGES[1:]
    }, later.said
    assert {"editor:/same:area", "editor:/text/more:area"} <= later.pages
    assert "editor:/same/more:area" not in later.pages


def test_it_says_what_it_left_out_and_banks_nothing(runs):
    config, _, later = runs
    assert "Look-up' of 'editor': its page is as it was in the run of --since" in later.skipped("/same")
    assert "only pages that are as they were" in later.skipped("/same/more")
    assert "A change that shows only behind them is missed" in " ".join(later.report["notices"])
    assert later.report["partial"]
    assert not (config.parent / "engineering").exists()


def test_a_red_run_vouches_for_nothing(runs):
    config, _, later = runs
    refused = crawl(config, "--since", later.out, out=config.parent / "third")
    assert refused.code == 2
    assert "The run of --since was red" in refused.said
