"""A run in parts gives what a whole one does: as shards, cut and resumed, and finding by finding."""

import os
import shlex
import signal
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from FeatureCrawl.model.entries import About
from FeatureCrawl.store.record import Record, find_record
from FeatureCrawl.verdict.judge import STOPPED
from robot.api import ExecutionResult
from support.crawling import Crawled, assert_right_screenshots, crawl, environment, run, write_config
from support.site import Site, as_json, table

ROOMS = [
    "attic",
    "barn",
    "cellar",
    "dairy",
    "forge",
    "garden",
    "hall",
    "kitchen",
    "larder",
    "mill",
    "nursery",
    "office",
    "porch",
    "stable",
]
ORDERS = [("/orders/17", "Two brass lamps"), ("/orders/18", "Nine copper kettles")]
BROKEN = "<script>throw Error('{} broke')</script>"
REPEATED = [
    "root:/orders:edit:js_error",
    "root:/barn:area>Count-the-barn:http:500",
    "root:/manual:area:js_error",
    "editor:/payroll:oracle:no_grant",
    "editor:/orders:oracle:other_project_record",
    "editor:/payroll/history:oracle:no_grant",
]


def button(name):
    return f"""<button onclick="fetch('/api/{name}')">Count the {name}</button>"""


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        for colour in ("red", "blue"):
            paint = f"<style>html {{ background: {colour} }}</style>"
            site.page(f"/{colour}", f"{paint}<p>A {colour} page</p>{BROKEN.format(colour)}", ["root"])
        for number, room in enumerate(ROOMS):
            users = ["root" if number % 2 else "editor"]
            site.page(f"/{room}", f"<h1>The {room}</h1><p>All about the {room}</p>{button(room)}", users)
            site.route(f"/api/{room}", as_json({"in": f"Things in the {room}"}, 500 if room == "barn" else 200), users)
        site.page("/orders", lambda asked: "<h1>Orders</h1>" + table(*ORDERS[: 2 if asked.user == "root" else 1]))
        for url, title in ORDERS:
            site.route(url, f"<h1>{title}</h1><p>Somebody has ordered {title.lower()}.</p>{BROKEN.format('order')}")
        site.route("/payroll", '<h1>Payroll</h1><p>Ada earns a fortune</p><a href="/payroll/history">History</a>')
        site.route("/payroll/history", "<h1>History</h1><p>Grace once earned far less</p>")
        site.link("/payroll", users=["root"])
        site.page("/help", '<h1>Help</h1><p>Read the <a href="/manual">manual</a> first</p>', ["root"])
        site.route("/manual", f"<h1>Manual</h1><p>How it all works</p>{BROKEN.format('manual')}", ["root"])
        yield site


@pytest.fixture(scope="module")
def config(site, tmp_path_factory, with_suites):
    folder = with_suites(tmp_path_factory.mktemp("parts"))
    (folder / "suites/3_journeys/sessions.robot").unlink()
    return write_config(folder, site, walk={"reach": "controls"})


@pytest.fixture(scope="module")
def part(site, config):
    """Gives a run, with the pages that its browser loaded. Logging in is no part of the work."""

    def start(name, *options):
        site.log.clear()
        done = crawl(config, *options, out=config.parent / name)
        pages = (asked for asked in site.opened() if asked.headers["sec-fetch-mode"] == "navigate")
        done.loads = [asked.path for asked in pages if asked.path != "/login"]
        return done

    return start


@pytest.fixture(scope="module")
def whole(part):
    done = part("whole")
    assert set(REPEATED) <= done.ids, done.said
    return done


@pytest.mark.parametrize("finding", REPEATED)
def test_a_printed_command_gives_its_finding_again(whole, config, tmp_path, finding):
    (command,) = (one["reproduce"] for one in whole.report["findings"] if one["id"] == finding)
    again = run(*shlex.split(command), "--out", tmp_path, cwd=config.parent, out=tmp_path)
    assert (again.code, finding in again.ids) == (1, True), again.said
    assert len(again.pages) <= 3


@pytest.fixture(scope="module")
def shards(part, whole):
    return [part(f"shard{number}", "--shard", f"{number}/3", "--balance", whole.out) for number in (1, 2, 3)]


def merge(config, shards, name="merged"):
    folders = (shard.out for shard in shards)
    return run("featurecrawl", "merge", *folders, "--out", name, cwd=config.parent, out=config.parent / name)


@pytest.fixture(scope="module")
def merged(config, shards):
    return merge(config, shards)


def test_each_shard_loads_under_half_of_the_pages_and_says_that_it_is_partial(shards, whole):
    assert max(len(shard.loads) for shard in shards) < len(whole.loads) / 2, [shard.loads for shard in shards]
    assert sum(len(shard.pages) for shard in shards) == len(whole.pages)
    assert all("its verdict is partial" in shard.said and shard.code in (0, 1) for shard in shards)


def test_shards_are_even_by_the_earlier_durations(shards, whole):
    timed = whole.report["durations"]
    loads = [sum(timed[work] for work in shard.report["durations"]) for shard in shards]
    assert {work for shard in shards for work in shard.report["durations"]} == set(timed)
    assert max(loads) < sum(timed.values()) / 2


def test_three_shards_merged_equal_one_run(merged, whole, essence):
    assert (merged.code, essence(merged)) == (1, essence(whole))
    assert merged.report["coverage"] == whole.report["coverage"]
    assert_right_screenshots(merged, whole)
    rows = [
        sorted((test.name, test.status) for test in ExecutionResult(done.out / "output.xml").suite.all_tests)
        for done in (merged, whole)
    ]
    assert rows[0] == rows[1]


def test_merged_shards_serve_since_and_one_shard_does_not(merged, shards, whole, part):
    later = part("later", "--since", merged.out)
    assert (later.ids, later.pages) == (whole.ids, whole.pages), later.said
    assert {path.strip("/") for path in later.loads} & set(ROOMS) == {"barn"}
    refused = part("refused", "--since", shards[0].out)
    assert (refused.code, refused.loads, "name a whole run" in refused.said) == (2, [], True)


def test_a_shard_that_was_dealt_otherwise_is_refused(config, shards):
    other = crawl(config, "--shard", "3/3", out=config.parent / "unbalanced", only_tag="verdict")
    assert "another split" in merge(config, [*shards[:2], other], "mixed").said


def test_a_missing_shard_is_named(config, shards):
    done = merge(config, shards[:2], "lacking")
    assert (done.code, "Shard 3/3 is missing" in done.said) == (1, True)


@contextmanager
def as_the_browser_opens(site, path, act):
    content, *rest = site.routes[path]

    def serve(asked):
        if "sec-fetch-mode" in asked.headers:
            act()
        return content

    site.route(path, serve, *rest)
    yield
    site.route(path, content, *rest)


@pytest.fixture(scope="module")
def cut(site, config, part):
    """One run is cut by its limit, goes on with a higher one, gets SIGTERM as `timeout` sends it, and goes on again."""
    out, arrived, released = config.parent / "cut", threading.Event(), threading.Event()

    def let_the_time_pass():
        with Record(find_record(out)) as record:
            record.add(replace(record.get(About, About.key), started="2001-01-01T00:00:00+00:00"), replace=True)

    written = config.read_text()
    config.write_text(f"{written}\n[limits]\nminutes = 30\n")
    with as_the_browser_opens(site, "/forge", let_the_time_pass):
        timed_out = part("cut")
    assert timed_out.report
    config.write_text(written)

    command = shlex.split(timed_out.said.partition("Go on from where it stopped: ")[2].partition("\n")[0])
    how = {"cwd": config.parent, "env": environment(), "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        as_the_browser_opens(site, "/office", lambda: (arrived.set(), released.wait(120))),
        subprocess.Popen([*command, "--concurrency", "2"], text=True, start_new_session=True, **how) as process,
    ):
        while not arrived.wait(0.1):
            assert process.poll() is None, process.stdout.read()
        process.terminate()
        os.killpg(process.pid, signal.SIGTERM)
        released.set()
        said = process.communicate(timeout=120)[0]
    signalled = Crawled(process.returncode, said, out)
    assert signalled.report
    return SimpleNamespace(timed_out=timed_out, signalled=signalled, ended=part("cut", "--resume", out))


@pytest.mark.parametrize(("name", "reason"), [("timed_out", "limits.minutes"), ("signalled", STOPPED)])
def test_a_cut_run_says_for_each_persona_what_was_done_and_what_was_not(cut, name, reason):
    done = getattr(cut, name)
    assert (done.code, reason in done.report["reasons"][0]) == (2, True), done.said
    work = dict(line.split(": ", 1) for line in done.said.splitlines() if ": pages: " in line)
    assert all(" done" in work[f"- {persona}"].partition(";")[0] for persona in ("root", "editor")), done.said
    assert "not done" in work["- root"]
    assert "permissions: none" not in work["- editor"]


def test_a_resumed_run_ends_as_a_whole_one_and_repeats_only_what_was_red(cut, whole, essence):
    assert (cut.ended.code, essence(cut.ended)) == (1, essence(whole))
    assert cut.ended.report["coverage"] == whole.report["coverage"]
    assert (whole.loads.count("/attic"), cut.ended.loads.count("/attic")) == (2, 1), "only to press its control"
