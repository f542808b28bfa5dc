"""Accepting many findings at once."""

import tomllib

import pytest
from click.testing import CliRunner
from FeatureCrawl.cli import main
from FeatureCrawl.model.entries import Finding
from support.recorded import concluded, walked

A, B, C = FOUND = [
    Finding("editor", "s0", "list", "js_error", "x is null"),
    Finding("editor", "s0", "list", "http:500", "/a answered 500"),
    Finding("editor", "s1", "list", "http:404", "/b answered 404"),
]


@pytest.fixture
def accept(tmp_path):
    concluded(tmp_path, *walked(2), *FOUND)
    where = ["--reason", "Old debt", "--config", str(tmp_path / "featurecrawl.toml"), "--out", str(tmp_path / "out")]
    return lambda words: CliRunner().invoke(main, ["accept", *words.split(), *where], catch_exceptions=False)


@pytest.mark.parametrize(
    ("words", "taken"),
    [
        ("--all", FOUND),
        ("--check http", [B, C]),
        ("--check http:404 --check js_error", [A, C]),
        ("--section s0", [A, B]),
        ("--section s0 --check http", [B]),
    ],
)
def test_it_takes_what_is_named_and_no_more(accept, tmp_path, words, taken):
    assert f"Added {len(taken)} finding" in accept(words).output
    known = tomllib.loads((tmp_path / "engineering/known_findings.toml").read_text())["known"]
    written = {(entry["id" if "--section" in words else "seen_at"], entry["reason"]) for entry in known}
    assert written == {(finding.id, "Old debt") for finding in taken}
    assert "nothing new" in accept(words).output
    green = concluded(tmp_path, *walked(2), *FOUND)["verdict"] == "green"
    offered = "featurecrawl accept --all" in (tmp_path / "out/crawl_report.txt").read_text()
    assert (green, offered) == (taken == FOUND, taken != FOUND)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "in one way"),
        ("--all --check http", "in one way"),
        ("--check js_eror", "did you mean 'js_error'"),
        ("--check js_error --section s1", "both"),
    ],
)
def test_a_doubtful_choice_takes_nothing(accept, tmp_path, words, said):
    done = accept(words)
    assert (done.exit_code, said in done.output) == (2, True)
    assert not (tmp_path / "engineering/known_findings.toml").exists()
