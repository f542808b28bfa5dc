"""One small faulty site, and its run with one worker, which other ways of running must equal."""

import pytest
from FeatureCrawl.runner.packaged_files import generic_files
from support.crawling import crawl, write_config
from support.site import Site, table


@pytest.fixture(scope="session")
def with_suites():
    """Gives a folder its own copy of the generic suites and resources."""

    def copy(folder):
        for name, source in generic_files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(source.read_bytes())
        return folder

    return copy


@pytest.fixture(scope="session")
def faulty_project(tmp_path_factory, with_suites):
    with Site() as site:
        site.page("/orders", table(("/orders/17", "Order 17")))
        site.route("/orders/17", "<h1>Order 17</h1><p>Two lamps</p><input>")
        for colour in ("red", "blue"):
            paint = f"<style>html {{ background: {colour} }}</style>"
            site.page(f"/{colour}", f"{paint}<p>A {colour} page</p><script>throw Error('{colour} broke')</script>")
        site.page("/users", "<h1>Users</h1><p>All the accounts</p>", users=["root"])
        site.route("/payroll", table(("/payroll", "Salary of Ada"), ("/payroll", "Salary of Grace")))
        site.link("/payroll", users=["root"])
        hostile = "${{6*7}} <img src=x onerror=alert(1)> a=1 robot:exclude"
        site.route("/odd", f"<p>Odd</p><script>throw Error({hostile!r})</script>", users=["root"])
        site.link("/odd?x=${{6*7}}", hostile, users=["root"])
        folder = with_suites(tmp_path_factory.mktemp("faulty"))
        # One journey shows that journeys are counted alike. Under --testlevelsplit each costs a browser.
        journeys = folder / "suites/3_journeys/sessions.robot"
        journeys.write_text(journeys.read_text().partition("Logout Ends Session")[0])
        write_config(folder, site)
        yield folder


@pytest.fixture(scope="session")
def reference(faulty_project):
    return crawl(faulty_project / "featurecrawl.toml", out=faulty_project / "reference", ROBOT_OPTIONS="--xunit x.xml")


@pytest.fixture(scope="session")
def essence():
    """Gives the part of a report that no way of running may change."""
    keys = "verdict reasons partial pagesVisited checksRun pages posture access stale skipped journeys"
    return lambda done: {key: done.report[key] for key in keys.split()} | {"ids": done.ids}
