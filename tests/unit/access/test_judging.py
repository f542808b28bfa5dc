"""The pure parts of the permission checks."""

import gzip

import pytest
from FeatureCrawl.adapters import Request
from FeatureCrawl.checks.builtin.components import Component, check_components
from FeatureCrawl.checks.canary import found_in, leaked_by
from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.discovery.sights import is_drawn
from FeatureCrawl.model.observation import Exchange, Texts

CANARY = 'Müller & "Söhne" 1/2'


@pytest.mark.parametrize(
    "body",
    [
        rb'{"name": "M\u00fcller \u0026 \"S\u00f6hne\" 1\/2"}',
        b'<span title="M&uuml;ller &amp;amp; &quot;S&#xf6;hne&quot; 1/2">',
        b"?q=M%C3%BCller+%26+%22S%C3%B6hne%22+1%2F2",
        '<mark>Müller</mark> &amp;\n  "Söhne" 1/2'.encode(),
        '1,"Müller & ""Söhne"" 1/2"'.encode(),
        CANARY.encode("utf-16"),
        CANARY.encode("cp1252"),
        gzip.compress(CANARY.encode(), mtime=0),
    ],
)
def test_a_canary_is_found_in_any_escaping(body):
    assert found_in(body, [CANARY]) == {CANARY}


def test_a_part_of_a_canary_is_not_it():
    assert found_in("Müller & Söhne".encode(), [CANARY]) == set()


def test_an_echo_is_no_leak():
    body = b"Nothing found for Project B"
    assert leaked_by(Exchange(Request("GET", "http://h/s?q=Project+B"), 200, body=body), ["Project B"]) == set()
    assert leaked_by(Exchange(Request("GET", "http://h/s?q=Proj"), 200, body=body), ["Project B"]) == {"Project B"}


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Canals and the Canal", "Canal", True),
        ("Canal (old)", "Canal", True),
        ("Canals, PanamaCanal", "Canal", False),
        ("Каналы", "Канал", False),
        ("東京運河の地図", "運河", True),
        ("a 1+1 offer", "1+1", True),
    ],
)
def test_words_count_where_they_are_no_part_of_a_longer_one(text, words, expected):
    assert has_words(text, words) is expected


@pytest.mark.parametrize(
    ("shown", "drawn"), [(Texts(values=frozenset({"Ada Byron"})), True), (Texts(labels=frozenset({"Salary"})), False)]
)
def test_an_answer_is_drawn_only_if_the_page_shows_some_of_it_as_data(shown, drawn):
    answer = Exchange(Request("GET", "http://h/api"), 200, body=b'{"column": "Salary", "rows": ["Ada Byron"]}')
    assert is_drawn(answer, shown) is drawn


@pytest.mark.parametrize(
    ("component", "grant", "checks"),
    [
        (Component("a", "text", 2, enabled=True), 2, []),
        (Component("a", "text", 1), 2, []),
        (Component("a", "text", 2, enabled=True), None, []),
        (Component("a", "text", 2, enabled=True), 0, ["component_leak:a"]),
        (Component("a", "text", 2, enabled=True), 1, ["component_level:a"]),
        (Component("a", "text", None, enabled=True), 1, ["component_readonly:a"]),
        (Component("a", "text", 1, enabled=True), None, ["component_readonly:a"]),
    ],
)
def test_a_component_gives_at_most_one_finding_against_its_grant(component, grant, checks):
    assert [fault.check for fault in check_components([component], {}, grant)[1]] == checks
