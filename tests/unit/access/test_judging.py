"""The pure parts of the permission checks."""

import gzip

import pytest
from FeatureCrawl.adapters import Request
from FeatureCrawl.checks.builtin.components import Component, check_components
from FeatureCrawl.checks.canary import found_in, leaked_by
from FeatureCrawl.checks.served import compare, shown_part, texts_of
from FeatureCrawl.checks.wording import has_words
from FeatureCrawl.model.observation import Exchange, Texts

CANARY = 'Müller & "Söhne" 1/2'


def texts(values=(), prose=(), labels=()):
    return Texts(frozenset(values), frozenset(prose), frozenset(labels))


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


def test_the_same_heading_over_an_empty_form_is_not_served():
    owner = texts(["Secret title"], ["Edit the record here."], ["Record", "Title"])
    assert not compare(owner, texts([], owner.prose, owner.labels), ()).served(signalled=False)


def test_one_value_is_enough_unless_the_answer_looks_like_a_refusal():
    found = compare(texts(["Ada Byron", "Bo Diddley", "Cy Young"]), texts(["Ada Byron"]), ())
    assert (found.served(signalled=False), found.served(signalled=True)) == (True, False)


def test_the_frame_proves_nothing():
    owner = texts(prose=["Copyright of the shop", "Margins are up"])
    assert not compare(owner, texts(prose=["Copyright of the shop"]), ["Copyright of the shop"]).served(signalled=False)


def test_a_page_that_greets_each_by_name_is_the_same_page():
    found = compare(texts(prose=["Keys of root"]), texts(prose=["Keys of editor"]), (), ("root", "editor"))
    assert found.served(signalled=False)


def test_a_heading_that_spells_the_owners_name_still_counts():
    page = texts(labels=["Admin"])
    assert compare(page, page, ["editor"], ("admin", "editor")).served(signalled=False)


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


def test_only_what_the_page_drew_as_data_counts_in_an_api_answer():
    answer = Exchange(
        Request("GET", "http://h/api"), 200, body=b'{"column": "Salary", "rows": ["Ada Byron"], "kind": "list"}'
    )
    assert shown_part(texts_of(answer), texts(["Ada Byron"], ["A listing"], ["Salary"])).values == {"Ada Byron"}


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
