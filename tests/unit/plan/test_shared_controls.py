import pytest
from FeatureCrawl.model.sight import Sight
from FeatureCrawl.plan.shared_controls import SharedControls

KEY = "click Export "


def after(*effects):
    shared = SharedControls()
    for effect in effects:
        shared.planned([KEY])
        shared.pressed([KEY], [] if effect is None else [Sight("", way=("Export",), control=KEY, effect=effect)])
    return shared


@pytest.mark.parametrize(
    ("effects", "has_new_code", "is_known"),
    [
        (["a", "a"], True, True),
        (["a"], False, False),
        (["a", "b"], False, False),
        ([None, None], False, False),
        (["", ""], False, True),
        (["", ""], True, False),
    ],
)
def test_a_control_is_known_once_it_has_done_the_same_twice(effects, has_new_code, is_known):
    assert after(*effects).is_known(KEY, has_new_code) is is_known


@pytest.mark.parametrize(("pages", "idle"), [([True], ()), ([True, True], (KEY,)), ([False, True, True], ())])
def test_a_control_behind_another_is_left_once_it_has_only_ever_been_idle(pages, idle):
    shared = SharedControls()
    for is_idle in pages:
        shared.pressed([], [Sight("", way=("Edit", "Export"), last_control=KEY, is_idle=is_idle)] * 2)
    assert shared.idle == idle


def test_a_third_page_waits_for_the_first_two():
    shared = after()
    shared.planned([KEY, KEY])
    assert (shared.must_wait([KEY]), shared.must_wait(["click Help "])) == (True, False)
