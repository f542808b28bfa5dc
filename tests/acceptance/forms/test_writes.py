"""The reach `writes` on one small site: each fault is found, and its healthy twin is not."""

import shlex
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import lxml.etree
import pytest
from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import Access
from FeatureCrawl.store.record import Record, find_record
from support.crawling import crawl, run, write_config

SHOP = ["{python}", str(Path(__file__).with_name("shop.py"))]
SITE = SimpleNamespace(url="http://127.0.0.1:8000", users=["root", "editor"])
FORMS = {
    "skip": ["/kept-out"],
    "requests": [
        {"url": "/api/reprice", "body": {"price": 9}, "allowed": ["root"]},
        {"url": "/api/things", "body": {"title": "Declared"}, "allowed": ["root"]},
    ],
}


def dump(folder):
    with closing(sqlite3.connect(folder / "shop_test.sqlite")) as database:
        return list(database.iterdump())


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    config = write_config(
        folder,
        SITE,
        app={"health": "/health"},
        server={"command": [*SHOP, "serve", "{port}", "{database_url}"]},
        database={"url": "sqlite:///shop.sqlite", "setup": [*SHOP, "seed", "{database_url}"], "fingerprint": "token"},
        walk={"reach": "writes"},
        forms=FORMS,
    )
    assert run("featurecrawl", "db", "setup", cwd=folder).code == 0
    before = dump(folder)
    crawled = crawl(config, "--no-journeys", "--concurrency", "2")
    crawled.is_as_before = dump(folder) == before
    return crawled


def test_each_fault_is_found_and_nothing_else(done):
    assert done.code == 1, done.said
    assert done.ids == {
        *(f"{name}:/lossy:POST/lossy:save_lost:note" for name in SITE.users),
        *(f"{name}:/wiping:POST/wiping:save_changed:code" for name in SITE.users),
        "root:/crash:POST/crash:http:500",
        "editor:/open:POST/open:api_write",
        "editor:/pin:POST/pin:api_write",
        "editor:/permit:POST/api/permit:api_write",
        "editor:/owned:POST/owned/{id}:api_write",
        "editor:/greedy:POST/greedy:field_write:price",
        "editor:declared:POST/api/reprice:api_write",
    }


def test_the_database_is_as_it_was(done):
    assert done.is_as_before


def test_uploads_wizards_and_confirmed_deletions_are_sent_and_refused_to_others(done):
    refused = {
        (one["check"], one["url"].split("/", 3)[3])
        for one in done.report["access"]
        if one["persona"] == "editor" and one["outcome"] == "refused"
    }
    assert {("api_write", "new"), ("api_write", "api/things"), ("field_write:price", "sound")} <= refused
    with Record(find_record(done.out)) as record:
        probes = {one.address for one in record.all(Access)}
    assert {"POST /api/things on /dialog", "DELETE /api/things on /dialog"} <= probes


def test_what_was_not_sent_is_listed_with_its_reason(done):
    assert "matches forms.skip" in done.skipped("/kept-out")
    assert "it changed no row" in done.skipped("/crash")
    forms = done.report["coverage"]["forms"]
    assert forms["found"] - forms["done"] == 2


def test_a_save_that_locks_its_persona_out_is_listed_and_spoils_nothing(done):
    assert "'editor' was logged out after saving 'Save'" in done.skipped("/account")
    assert "'editor' could not open 'Save' again after saving it untouched" in done.skipped("/leaving")
    assert len(done.report["reasons"]) == 1, done.said


def test_a_form_whose_switch_hides_its_button_is_sent_with_the_switch_as_it_was(done):
    assert not done.skipped("/switched")
    assert any(one["url"].endswith("/switched") and one["check"] == "api_write" for one in done.report["access"])


def test_a_warning_that_the_next_page_always_shows_is_no_complaint(done):
    assert not done.skipped("/pin")


@pytest.mark.parametrize("page", ["/styled", "/searched", "/watch"])
def test_no_hidden_list_searching_picker_or_empty_field_of_the_next_page_keeps_a_form_from_being_saved(done, page):
    assert not done.skipped(page)
    assert any(one["section"] == page and one["check"] == "api_write" for one in done.report["access"])


def test_a_form_with_neither_field_nor_button_is_not_counted(done):
    assert not done.skipped("/read-only")


def test_of_many_like_actions_the_first_two_and_the_last_are_used(done):
    with Record(find_record(done.out)) as record:
        used = [one.name for one in record.all(Countable) if one.name.startswith("/many ") and one.state == "done"]
    assert sorted(name[-1] for name in used) == ["a", "b", "z"]
    assert done.skipped("/many").count("this and 22 more like it are cut by limits.like_controls") == 1


def test_a_finding_says_what_was_typed_and_pressed(done):
    (crash,) = [one for one in done.report["findings"] if one["check"] == "http:500"]
    assert "O'Neil" in crash["steps"][0] and crash["steps"][1] == "press 'Save'"


def test_the_report_gives_a_forbidden_write_its_own_cell_and_a_test_that_repeats_it(done):
    report, folder = lxml.etree.HTML((done.out / "crawl_report.html").read_bytes()), done.out.parent
    assert report.xpath("string(//h3[ancestor::*[@id='findings']])") == "Forbidden changes"
    assert all(row.startswith("request POST") for row in report.xpath("//tr[td[@class='got-in']]/@data-row"))
    pasted = report.xpath("string(//*[@data-id='editor:/open:POST/open:api_write']//*[@class='robot']/pre)")
    (folder / "finding.robot").write_text(pasted, encoding="utf-8")
    again = run(*shlex.split(pasted.splitlines()[0].removeprefix("#")), cwd=folder)
    assert again.code and "editor:/open:POST/open:api_write" in again.ids, again.said


def test_actions_that_write_nothing_use_up_the_presses_of_their_section(tmp_path):
    server = {"command": [*SHOP, "serve", "{port}"]}
    tables = {"app": {"disposable": True}, "walk": {"reach": "writes", "also": ["/manual"]}, "limits": {"presses": 2}}
    done = crawl(write_config(tmp_path, SITE, server=server, **tables), "--only", "/manual", "--persona", "root")
    reasons = done.skipped("/manual")
    assert (reasons.count("sent no write"), reasons.count("actions before it wrote nothing")) == (2, 1), done.said


def test_a_disposable_server_is_judged_by_its_pages(tmp_path):
    server = {"command": [*SHOP, "serve", "{port}"]}
    config = write_config(tmp_path, SITE, app={"disposable": True}, server=server, walk={"reach": "writes"})
    done = crawl(config, "--only", "/sound,/open,/greedy", "--persona", "editor")
    assert (done.checks("/open"), done.checks("/sound")) == ({"api_write"}, set()), done.said
    assert any(one["check"] == "api_write" for one in done.report["access"])
