"""Which controls are pressed, and which routes are followed."""

import pytest
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.schema import Limits, Login, Walk
from FeatureCrawl.discovery.choice import afford, choose, keyed, word_from
from FeatureCrawl.discovery.frontier import Frontier
from FeatureCrawl.discovery.routes import Routes, samples
from FeatureCrawl.model.observation import Site, Texts
from FeatureCrawl.model.place import Place, Section
from FeatureCrawl.model.survey import Pressable, State, Survey
from hypothesis import given, seed
from hypothesis import strategies as st

BASE = "http://127.0.0.1"


def rules(base=BASE, **walk):
    return Gate(Site(base), Walk(**walk), Login(), lambda _: None)


def button(label, **more):
    return Pressable(**{"label": label, "name": label, **more})


def link(path, label="", **more):
    return Pressable(**{"url": BASE + path, "label": label, "name": label, "gesture": "link", **more})


def chosen(controls, known=(), **walk):
    choice = choose(keyed(controls, f"{BASE}/orders"), known, rules(**walk), 12, "word")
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
    presses = choose([*controls, button("row", row=0, like="tr")], (), rules(), 12, "word").presses
    assert [press.said for press in afford(presses, 3)] == ["press 'One'", "press 'row'", "search for 'word' in 'Find'"]


def test_a_form_that_posts_is_pressed_where_the_guard_may_know_it_as_a_read():
    assert chosen([button("Go", method="POST")], reads=["POST /search"]) == (["Go"], [])


def test_a_control_of_each_row_or_of_the_frame_is_pressed_once():
    rows = [button("Preview", row=row) for row in range(5)]
    assert chosen([*rows, button("Help")], known={button("Help").key}) == (["Preview"], [])


def test_of_many_like_controls_a_few_are_pressed_and_the_cut_is_listed():
    pressed, (reason,) = chosen([button(letter * 2) for letter in "abcdefghijklmnop"])
    assert pressed == ["aa", "bb", "pp"]
    assert "12 more like it" in reason


def test_of_page_numbers_the_first_and_the_last_are_followed():
    assert chosen([link(f"/orders?page={number}", str(number)) for number in range(2, 9)]) == (["2", "8"], [])


def test_the_word_to_search_for_is_no_part_of_a_canary():
    assert word_from(Texts(values=frozenset({"Harbour treaty", "Pine board"})), ["Embargoed harbour treaty"]) == "Pine"


@pytest.mark.parametrize(
    ("links", "route"),
    [
        ([link("/people/ann", row=0), link("/people/bob", row=1)], "/people/{id}/leave"),
        ([link("/people/ann", "Ann", row=0, name="row")], "/people/{id}/leave"),
        ([link("/people/ann"), link("/people/bob")], "/people/ann/leave"),
    ],
)
def test_a_name_is_a_record_where_rows_link_to_it(links, route):
    (routes := Routes()).learn(links)
    assert routes.name(f"{BASE}/people/ann/leave") == route


def test_one_record_of_each_shape_is_opened():
    shapes = [("open", "filled"), ("open", "filled"), ("lost", "filled"), ("open", "empty"), ("lost", "empty")]
    links = [link(f"/orders/{number}", traits=traits) for number, traits in enumerate(shapes)]
    assert [one.url[-1] for one in samples(links, 12)] == ["0", "2", "3"]


@seed(15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["/app/a", "/app/b", "/app/c/1", "/app/c/2", "/app/c/2/delete", "/other"]), st.booleans()
        )
    ),
    st.integers(1, 3),
)
def test_each_linked_route_is_opened_or_listed_with_a_true_reason(found, most):
    frontier = Frontier((), rules(f"{BASE}/app"), lambda _: False, Limits(routes=most))
    links = [link(path, shown=shown) for path, shown in found]
    frontier.add([home := Survey(Section(f"{BASE}/app"), [State(Place(BASE), "area", links)], [f"{BASE}/app"])])
    sections = frontier.next_round([home])
    frontier.add(Survey(section, opened=[section.url]) for section in sections)
    tallies = list(frontier.tallies("editor", lambda _: True, "for no reason"))
    done = {one.name for one in tallies if one.state == "done"}
    assert len(sections) <= most
    assert done == {"/app", *(section.name for section in sections)}
    assert {one.name for one in tallies} == {"/app", *(Routes().name(one.url) for one in links)}
    for one in (one for one in tallies if one.name not in done):
        truths = {
            "it deletes": "delete" in one.name,
            "it leaves the path of app.url": one.name == "/other",
            "nothing that was pressed shows its link": (one.url.removeprefix(BASE), False) in found,
            "it is cut by limits.routes": len(sections) == most,
        }
        assert truths[one.reason]


@pytest.mark.parametrize(("count", "opened"), [(15, 15), (16, 3)])
def test_of_an_index_of_very_many_like_links_a_few_are_followed_and_the_rest_listed(count, opened):
    frontier = Frontier((), rules(), lambda _: False, Limits(like_controls=3))
    links = [link(f"/docs/{letter}", like="a,li,ul") for letter in "abcdefghijklmnop"[:count]]
    frontier.add([home := Survey(Section(BASE), [State(Place(BASE), "area", links)], [BASE])])
    assert len(frontier.next_round([home])) == opened
    cut = [one for one in frontier.tallies("editor", bool, "") if "limits.like_controls" in one.reason]
    assert len(cut) == count - opened
