"""The report of runs that are larger, or more hostile, than a test can crawl."""

import pytest
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import About, Access, Blocked, Checked, Finding, Posture, Reach, Skipped, Unchecked
from FeatureCrawl.model.proof import AxeResult, Element, Proof
from support.recorded import HOSTILE, concluded, walked

USERS = [f"user{number}" for number in range(8)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    def probe(route, user):
        url, outcome = f"/route{route}x", "served" if route % 2 == 0 and user == USERS[route % 8] else "refused"
        proof = Proof("GET", url, 200 if outcome == "served" else 403, owner="root")
        yield Access(user, url, "no_grant", "section", url, url, outcome, proof=proof)
        if outcome == "served":
            yield Finding(user, url, "oracle", "no_grant", f"{url}: served", url, proof=proof)

    entries = [entry for route in range(1000) for user in USERS for entry in probe(route, user)]
    concluded(folder := tmp_path_factory.mktemp("large"), *walked(1), *entries)
    return folder / "out"


def test_500_findings_and_1000_routes_are_searched(reader, large):
    assert reader.open(large).text("id=shown") == "500 of 500 causes shown"
    reader.type("[name=text]", "route998x")
    assert reader.findings == ["user6:/route998x:oracle:no_grant"]
    reader.click("[name=problems]")
    assert reader.text("id=rows-shown") == "500 of 1000 addresses shown."
    reader.type("[name=route]", "route99")
    assert reader.open(large, reader.place).text("id=rows-shown") == "5 of 1000 addresses shown."


def test_the_headers_stay_in_view_on_a_phone(reader, large):
    reader.open(large, "#access", width=360).ask("document.querySelector('#access .scroll').scrollTo(9999, 9999)")
    offsets = """{
        const [frame, column, row] = ['.scroll', 'thead th:last-child', 'tbody th']
            .map(part => document.querySelector(`#access ${part}`).getBoundingClientRect());
        return [column.top - frame.top, row.left - frame.left, frame.right - column.right].map(Math.abs) }"""
    assert max(reader.ask(offsets)) < 3
    assert reader.ask("document.documentElement.scrollWidth") <= 360


def test_the_grid_is_one_tab_stop_and_works_by_keyboard(reader, large):
    reader.open(large, "#access").browser.focus("[name=problems]")
    reader.press("Tab", "Tab", "ArrowDown", "ArrowRight", "Enter")
    assert reader.text("#proof h2") == "user0 at /route100x: refused"
    reader.press("Escape", "ArrowRight", "Enter")
    assert reader.text("#proof h2") == "user1 at /route100x: refused"
    reader.press("Escape", "Tab")
    assert not reader.ask("document.activeElement.closest('.grid')")


def test_in_print_nothing_is_folded_or_cut_off(reader, large):
    reader.open(large, "#findings?text=route998x&route=route99", width=720).browser.emulate_media(media="print")
    reader.ask("dispatchEvent(new Event('beforeprint'))")
    assert "--persona user6 --only /route998x" in reader.text("id=findings")
    cut = "[each.scrollHeight - each.clientHeight, each.scrollWidth - each.clientWidth]"
    assert reader.each("html, .scroll", cut)[1:] == [[0, 0]]
    assert reader.ask("document.documentElement.scrollWidth") <= 720


@pytest.mark.parametrize(("done", "poor"), [(1, 4), (7, 1)])
def test_each_figure_and_bar_follows_the_run(reader, tmp_path, done, poor):
    states = ["done" if number < done else "found" for number in range(10)]
    countables = [
        Countable(kind, "editor", f"{kind} {number}", state, reason="it deletes")
        for kind in ("routes", "controls", "forms")
        for number, state in enumerate(states)
    ]
    probes = [
        Access("editor", "s", "no_grant", "api", f"/{n}", f"/{n}", "refused" if state == "done" else "undecided")
        for n, state in enumerate(states)
    ]
    measured = [Checked("editor", f"s{number}", "list", "a11y") for number in range(5)]
    broken = [Posture(user, f"s{number}", "list", "keyboard", "stuck") for number in range(poor) for user in ["root"]]
    concluded(tmp_path, *walked(done), *walked(10 - done, "root"), *countables, *probes, *measured, *broken)
    reader.open(tmp_path / "out")
    assert reader.bar(".covered") == [10 * done] * 4
    assert reader.bar("#posture") == [10 * poor]
    assert reader.bar(".even")[::2] == [10 * done, 100 - 10 * done]
    assert f"{done} of 10 controls pressed" in reader.text(".banner")
    assert f"{done} refused" in reader.text(".totals")
    reader.click("#controls > summary")
    reader.click(f"#controls >> text={10 - done} not done: it deletes")
    assert "controls 9" in reader.text("id=controls")


def test_hostile_text_is_text_and_nothing_is_loaded(reader, tmp_path):
    name, proof = HOSTILE.replace(":", ""), Proof(HOSTILE, HOSTILE, 403, HOSTILE, HOSTILE)
    axe = AxeResult(HOSTILE, "javascript:alert(1)", (Element(HOSTILE, HOSTILE, HOSTILE),))
    concluded(
        tmp_path,
        About(url=HOSTILE),
        *walked(3),
        Finding("editor", name, "list", "js_error", HOSTILE, HOSTILE, HOSTILE, steps=(HOSTILE,), proof=proof),
        Posture("editor", "s0", "list", "a11y:label", HOSTILE, axe=axe),
        Reach("editor", "section", HOSTILE, read_only=True),
        Access("editor", name, "no_grant", "section", HOSTILE, HOSTILE, "refused", HOSTILE, proof),
        Countable("controls", "editor", HOSTILE, "left", HOSTILE, HOSTILE),
        Skipped(HOSTILE, HOSTILE),
        Blocked("POST", HOSTILE, HOSTILE),
        Unchecked(HOSTILE, setting="tools"),
        files={"test_points.md": "C1\t<img src=x onerror=alert(1)>\n"},
    )
    reader.open(tmp_path / "out").click(".grid td.broken >> nth=0")
    assert reader.browser.get_title() == "FeatureCrawl: red"
    assert reader.each("img, a[href^=javascript]") == []
    assert reader.ask("performance.getEntriesByType('resource').length") == 0
    for part in ("id=findings", "id=proof"):
        assert "<img src=x onerror=document.title='owned'> ${{6*7}}" in reader.text(part)
