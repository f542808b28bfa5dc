"""Which controls are pressed, and which routes are followed."""

import pytest
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.schema import Login, Walk
from FeatureCrawl.discovery.choice import afford, choose, word_from
from FeatureCrawl.model.observation import Site, Texts
from FeatureCrawl.model.offers import Pressable

BASE = "http://127.0.0.1"


def rules(base=BASE, **walk):
    return Gate(Site(base), Walk(**walk), Login(), lambda _: None)


def button(label, **more):
    return Pressable(**{"label": label, "name": label, **more})


def chosen(controls, only_reads=False, **walk):
    choice = choose(controls, rules(**walk), 12, "word", only_reads)
    return [press.control.label for press in choice.presses], [reason for _, reason in choice.left]


@pytest.mark.parametrize(
    ("control", "reason"),
    [
        (button("History"), ""),
        (button("Archive", opens=True), ""),
        (button("Archive"), "it changes a record"),
        (button("Delete"), "it deletes"),
        (button("删除"), "it deletes"),
        (button("Abmelden"), "it logs out"),
        (button("Yes", confirms=True), "it asks for confirmation"),
        (button("Go", method="POST"), "it may write"),
        (button("Go", target="/orders/3/approve"), "it changes a record"),
        (button("Deutsch", language=True), "it changes the language"),
        (button("Do", gesture="select", options=((1, "Delete all", "x"),)), "it deletes"),
        (button("Name", gesture="ask", sends=True, text="Remove"), "it deletes"),
    ],
)
def test_what_may_do_harm_is_left_with_its_reason(control, reason):
    pressed, left = chosen([control])
    assert (bool(pressed), {why.partition(";")[0] for why in left}) == (not reason, {reason} - {""})


def test_a_small_budget_still_opens_a_row_and_sends_each_form_that_reads():
    controls = [button("One"), button("Two", like="b"), button("Find", gesture="ask", sends=True, target="/find")]
    presses = choose([*controls, button("row", row=0, like="tr")], rules(), 12, "word").presses
    assert [press.said for press in afford(presses, 3)] == ["press 'One'", "press 'row'", "search for 'word' in 'Find'"]


def test_a_form_that_posts_is_pressed_where_the_guard_may_know_it_as_a_read():
    assert chosen([button("Go", method="POST")], reads=["POST /search"]) == (["Go"], [])


def test_a_control_of_each_row_is_pressed_once():
    assert chosen([button("Preview", row=row) for row in range(5)]) == (["Preview"], [])


def test_to_browse_is_to_press_only_what_is_known_to_read():
    controls = [button("History", reads=True), button("Nightly jobs", like="other")]
    assert chosen(controls, only_reads=True) == (["History"], ["nothing shows that it only reads"])


def test_of_many_like_controls_a_few_are_pressed_and_the_cut_is_listed():
    pressed, (reason,) = chosen([button(letter * 2) for letter in "abcdefghijklmnop"])
    assert pressed == ["aa", "bb", "pp"]
    assert "12 more like it" in reason


def test_of_page_numbers_the_first_and_the_last_are_followed():
    assert chosen([button(str(number)) for number in range(2, 9)]) == (["2", "8"], [])


def test_the_word_to_search_for_is_no_part_of_a_canary():
    assert word_from(Texts(values=frozenset({"Harbour treaty", "Pine board"})), ["Embargoed harbour treaty"]) == "Pine"
