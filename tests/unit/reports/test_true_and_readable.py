"""What the reports say of made-up runs: their counts, their grid, a run that was cut, and what a change did."""

import re
import shutil
from dataclasses import replace
from datetime import date

import lxml.html
import pytest
from FeatureCrawl.model.coverage import ACTED, CHANGED_THE_LOGIN, NOT_KNOWN_TO_READ, Countable
from FeatureCrawl.model.entries import (
    About,
    Access,
    Finding,
    PageId,
    Posture,
    Problem,
    Reach,
    Rights,
    Run,
    Skipped,
    Unchecked,
    Work,
)
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.proof import AxeResult, Proof
from FeatureCrawl.reports.console import console_text
from FeatureCrawl.reports.html import html_text
from FeatureCrawl.reports.report import Report
from FeatureCrawl.store.record import Record
from FeatureCrawl.store.recorder import Recorder
from FeatureCrawl.verdict.judge import STOPPED, judge
from FeatureCrawl.verdict.ratchet import Ratchet
from markdown_it import MarkdownIt
from support.recorded import HOSTILE, concluded, walked

SITE = "http://127.0.0.1"
SCRIPT = Finding("editor", "s0", "list", "js_error", "x is null", f"{SITE}/s0")


def words(element):
    return " ".join(element.text_content().split())


def page_of(folder):
    page = lxml.html.parse(folder / "out/crawl_report.html").getroot()
    for hidden in page.cssselect("script, style, template"):
        hidden.drop_tree()
    return page


def texts(folder):
    """The console, the summary and the page."""
    summary = (folder / "out/crawl_summary.md").read_text().replace("\\", "").replace("`", "")
    return (folder / "out/crawl_report.txt").read_text(), summary, words(page_of(folder))


def rows(folder):
    return [[words(cell) for cell in row] for row in page_of(folder).cssselect(".grid tbody tr")]


def recorded_by(folder, record_it):
    (folder / "out").mkdir(exist_ok=True)
    with Record(":memory:") as record:
        record_it(Recorder(record, folder / "out", False))
        run = record.read()
    return (*run.findings, *run.posture, *run.pictures)


def test_a_link_that_is_refused_is_a_dead_end_and_names_its_page(tmp_path):
    url = f"{SITE}/settings/"
    fault = Fault("offered_refused", "it answered 403", proof=Proof("GET", url, 403), offered_on=f"{SITE}/s0")
    found = recorded_by(
        tmp_path, lambda recorder: recorder.faults(PageId("editor", "/settings/", "area"), [fault], url)
    )
    visitor = Access("anonymous", "/settings", "no_grant", "route", f"{SITE}/settings", "/settings", "refused")
    report = concluded(tmp_path, *walked(1), *found, visitor, Reach("root", "section", "/settings"))
    assert rows(tmp_path) == [["/settings page", "refused", "dead end", "allowed"]]
    assert report["findings"][0]["headline"].endswith(": /settings/, from /s0")
    assert "Offered on/s0" in texts(tmp_path)[2]


def test_a_page_that_did_not_load_is_named_and_not_the_page_that_leads_to_it(tmp_path):
    fault, page = Fault("load", "no answer came", f"{SITE}/slow"), PageId("editor", "s0", "list>Report")
    found = recorded_by(tmp_path, lambda recorder: recorder.faults(page, [fault], f"{SITE}/s0", steps=["press"]))
    report = concluded(tmp_path, *walked(1), *found)
    assert report["findings"][0]["headline"] == "The page did not load: /slow, from /s0 → press"
    assert rows(tmp_path) == [["/slow page", "broken"]]


def test_a_picture_is_of_its_record_or_says_that_it_is_not(tmp_path):
    def camera_at(place):
        return lambda path, _: path.write_text(place) and SITE + place

    def record_it(recorder):
        for place, shown in (("/rows/1", "/rows/1"), ("/rows/2", "/rows/2"), ("/rows/3", "/home")):
            recorder.faults(PageId("editor", "/rows", "edit"), [Fault("blank", place)], SITE + place, camera_at(shown))
        for place in ("/a", "/b"):
            broken = Fault("a11y:label", "no label", axe=AxeResult())
            recorder.posture(PageId("editor", place, "area"), [broken], SITE + place, camera_at(place))

    found = recorded_by(tmp_path, record_it)
    concluded(tmp_path, *walked(1), *found)
    assert [(tmp_path / "out" / each.screenshot).read_text() for each in found[:3]] == ["/rows/1", "/rows/2", "/home"]
    assert list(map(words, page_of(tmp_path).cssselect(".caption"))) == [
        "This picture is of /home, not of /rows/3.",
        "This picture is of /a, not of /b.",
    ]


def test_one_set_of_counts_agrees_everywhere(tmp_path):
    left = [Countable("controls", "editor", f"c{number}", "left", reason="it deletes") for number in range(1200)]
    forms = [Countable("forms", "editor", "search", "done"), Countable("forms", "editor", "save", "left")]
    probes = [Countable("probes", "editor", "open", "done"), Countable("probes", "editor", "left", "left")]
    probes += [Access("editor", "s", "no_grant", "api", f"/{it}", f"/{it}", it) for it in ("refused", "undecided")]
    poor = [Posture(user, "s0", mode, "keyboard", "") for user in ("editor", "root") for mode in ("list", "list>Tab")]
    entries = [*walked(3), *walked(2, "root"), *left, *forms, *probes, *poor, Skipped("/x", "a popup was closed")]
    report = concluded(tmp_path, About(reach="controls"), *entries)
    assert (len(report["skipped"]), report["pagesVisited"]) == (1204, 5)
    for text in texts(tmp_path):
        assert "1,204 skipped" in text
        assert set(re.findall(r"[\d,]+ of [\d,]+ pages", text)) == {"2 of 5 pages"}
        assert "1 of 2 forms used to search, 2 of 4 probes decided" in text
        assert re.search(r"1 allowed(, )?1 not tried(, )?1 refused(, )?1 undecided", text)


@pytest.mark.parametrize(("reach", "why"), [("menu", "sought"), ("controls", "found")])
def test_none_says_whether_any_were_sought(tmp_path, reach, why):
    concluded(tmp_path, About(reach=reach), *walked(1))
    assert all(f"no controls were {why}" in text and "0 of 0" not in text for text in texts(tmp_path))


def test_no_report_uses_a_word_of_ours(tmp_path):
    entries = [Posture("editor", "s0", "list", "keyboard", ""), Unchecked("no control", "editor", "s0", "oracle")]
    concluded(tmp_path, About(update=True), *walked(2), *entries)
    assert [re.findall(r"(?i)\b(?:oracle|posture|stage|cast|bank\w*|keeper)\b", it) for it in texts(tmp_path)] == [
        []
    ] * 3


def test_a_run_that_was_cut_says_for_each_persona_what_is_left(tmp_path):
    work = [Work(f"page {number}", "root", "pages", number < 2) for number in range(5)]
    work += [Work("users", "editor", "access", False), Work("home", "editor", "pages", True)]
    stop = Problem("The run has lasted 5 minutes: narrow the walk, or raise limits.minutes.", fatal=True)
    about = About(personas=("root", "editor", "viewer"), reach="browse")
    run = Run(about, tuple(walked(3)[:3]), problems=(stop,), countables=(Countable("routes", "root", "/", "done"),))
    run = replace(run, work=tuple(work))
    report = Report(run, judge(run, Ratchet(), date.today()), out="my out")
    console, page = console_text(report), lxml.html.fromstring(html_text(report, tmp_path))
    assert "- root: pages: 2 done, 3 not done; permissions: none planned yet; controls: none planned yet" in console
    assert [[words(cell) for cell in row][:3] for row in page.cssselect("#work tbody tr")] == [
        ["root", "2 done, 3 not done", "none planned yet"],
        ["editor", "1 done so far", "1 not done"],
        ["viewer", "none planned yet", "none planned yet"],
    ]
    assert [words(item) for item in page.cssselect(".undone li")] == ["page 2", "page 3", "page 4", "users"]
    assert page.cssselect("#coverage .bar") == []
    for text in (console, words(page)):
        assert ("0 of 0" in text, "featurecrawl run --resume 'my out' --reach browse" in text) == (False, True)


def test_work_that_is_not_done_is_never_green():
    run = Run(pages=tuple(walked(1)[:1]), work=(Work("users", "editor", "access", False),))
    assert judge(run, Ratchet(), date.today()).result == "incomplete"


@pytest.mark.parametrize(
    ("entries", "step"),
    [
        ([Problem(STOPPED, True)], "--resume"),
        ([Problem("The run reached 9 pages: narrow the walk, or raise limits.pages.", True)], "Raise limits.pages"),
        ([Problem("The persona 'root' could not log in: no form.", True)], "featurecrawl doctor"),
        ([Problem("The application does not answer at /a.json (refused).", True)], "the application is up"),
        ([Problem("engineering/known_findings.toml is not valid TOML.", True)], "featurecrawl check"),
        ([Problem("The write guard left pages undrawn: add a line.")], "walk.reads"),
        ([About(personas=("root", "editor")), Rights()], "fewer rights"),
    ],
)
def test_what_to_do_next_fits_the_reason(tmp_path, entries, step):
    concluded(tmp_path, *walked(1), *entries)
    steps = words(page_of(tmp_path).cssselect("#next ol")[0])
    assert (step in steps, "doctor" in steps) == (True, "doctor" in step)
    assert step in texts(tmp_path)[0].partition("What to do next")[2]


def test_browse_says_in_one_line_what_it_left_and_tells_of_each_surprise(tmp_path):
    kinds = ["routes", "routes", "routes", "controls"]
    left = [
        Countable(kind, "editor", str(number), "left", reason=NOT_KNOWN_TO_READ) for number, kind in enumerate(kinds)
    ]
    surprises = [Skipped(f"{SITE}/star/1", f"'Star': {ACTED}"), Skipped(f"{SITE}/as/ada", CHANGED_THE_LOGIN)]
    entries = [*left, Countable("routes", "editor", "0", "done"), *surprises]
    report = concluded(tmp_path, About(reach="browse"), *walked(1), *entries)
    for text in (*texts(tmp_path), " ".join(report["notices"])):
        assert "2 links and 1 control. To allow them, use --reach controls, or walk.safe for one address." in text
        assert f"/star/1 was requested: 'Star': {ACTED}." in text
        assert f"/as/ada was requested: {CHANGED_THE_LOGIN}." in text


def since(folder, before, now):
    concluded(folder, *before, out="earlier")
    (folder / "out").mkdir()
    shutil.copy(folder / "earlier/crawl_report.json", folder / "out/crawl_earlier.json")
    return concluded(folder, About(since=True, narrowed=("--since",)), *now)


def test_since_leads_with_what_the_change_did(tmp_path):
    refused = Access("editor", "/pay", "no_grant", "section", f"{SITE}/pay", "/pay", "refused")
    served = Finding("editor", "/pay", "oracle", "no_grant", "served", f"{SITE}/pay")
    not_opened = replace(SCRIPT, section="s2", detail="y is null")
    before = [*walked(3), SCRIPT, not_opened, refused, Reach("editor", "section", "/a"), Reach("root", "section", "/b")]
    lost = replace(refused, section="/a", url=f"{SITE}/a", address="/a")
    since(tmp_path, before, [*walked(1), served, replace(refused, outcome="served"), lost])
    in_order = [
        "1 cause came; 1 cause went; access was gained in 1 place; access was lost in 1 place. Not checked again: 1",
        "GET /pay is open to the wrong user (as editor)",
        "js_error: x is null (as editor)",
        "editor at /pay: refused → got in",
        "editor at /a: allowed → refused",
        "must be mended",
    ]
    for text in texts(tmp_path):
        assert sorted(in_order, key=text.index) == in_order
        assert not any(part in text for part in ("y is null", "root at /b"))
    assert texts(tmp_path)[0].startswith("What this change did")


def test_since_says_when_nothing_changed_or_it_cannot_know(tmp_path):
    since(tmp_path, [*walked(1), SCRIPT], [*walked(2), replace(SCRIPT, section="s1")])
    assert texts(tmp_path)[0].startswith("What this change did: no finding and no access changed.\n")
    (tmp_path / "out/crawl_earlier.json").unlink()
    concluded(tmp_path, About(since=True), *walked(1))
    assert "unknown, as crawl_earlier.json cannot be read" in texts(tmp_path)[0]


def test_the_applications_text_in_a_change_or_a_notice_stays_text(tmp_path):
    surprise = Skipped(f"{SITE}/[a](//b)", f"'{HOSTILE} https://b.test': {ACTED}")
    since(
        tmp_path, walked(1), [*walked(1), replace(SCRIPT, detail=HOSTILE), Reach("editor", "tool", HOSTILE), surprise]
    )
    blocks = MarkdownIt().parse((tmp_path / "out/crawl_summary.md").read_text())
    tokens = [token for block in blocks for token in block.children or ()]
    assert not {"html_inline", "link_open", "image"} & {token.type for token in tokens}
    assert not any("b.test" in token.content for token in tokens if token.type == "text")
    assert page_of(tmp_path).cssselect("img") == []
