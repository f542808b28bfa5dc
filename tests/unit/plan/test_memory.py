"""What is kept between runs holds on another port, and holds no key, whole or masked."""

import secrets

import pytest
from FeatureCrawl.model.entries import SavedRequest
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Request
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.model.sight import Call, Sight
from FeatureCrawl.plan.jobs import Found
from FeatureCrawl.plan.memory import Memory, SavedTable

SITE = "http://127.0.0.1:80"


def calling(*urls):
    return Found([Sight(f"{SITE}/a", calls=[Call(Request("GET", url)) for url in urls], keys={"@x-key": "hush"})])


def test_it_holds_on_another_port(tmp_path):
    Memory(tmp_path, SITE).put("job", calling(f"{SITE}/api", f"{SITE}01/api"))
    (sight,) = Memory(tmp_path, "http://127.0.0.1:9").get("job").sights
    assert [call.request.url for call in sight.calls] == ["http://127.0.0.1:9/api", f"{SITE}01/api"]
    assert sight.keys == {}


def test_a_request_that_holds_a_key_is_not_kept(tmp_path):
    memory, keyed = Memory(tmp_path, SITE), f"/feed?api_key={secrets.token_hex(12)}"
    assert (memory.put("job", calling(SITE + keyed)), memory.get("job")) == (None, None)
    memory.put_table(SavedTable("", "menu", rows=[(SavedRequest(keyed), []), (SavedRequest("/a"), [])]))
    assert memory.table().rows == [(SavedRequest("/a"), [])]


def test_a_key_that_is_learned_late_is_taken_out(tmp_path):
    memory, late = Memory(tmp_path, SITE), "c8f3d05b2e"
    assert memory.put("job", calling(f"{SITE}/plan?v={late}"))
    memory.put_table(SavedTable("", "menu", rows=[(SavedRequest(f"/plan?v={late}"), [])]))
    keep_secret(late)
    memory.drop_late_secrets()
    assert (memory.get("job"), memory.table().rows) == (None, [])


def test_a_damaged_file_is_named(tmp_path):
    (memory := Memory(tmp_path)).put_table(SavedTable("", "menu"))
    (tmp_path / "crawl_state/table.json").write_text("{")
    with pytest.raises(CrawlError, match=r"table\.json is damaged"):
        memory.table()
