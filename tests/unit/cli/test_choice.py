"""Which dropped tests Robot's options need back."""

import pytest
from FeatureCrawl.robot.choice import Choice
from robot.running import TestCase as Written

TESTS = [
    Written("Walk", tags=["walk", "plan"]),
    Written("Oracle", tags=["oracle", "plan"]),
    Written("Pay Bill", tags=["journey"]),
    Written("Own", tags=["smoke"]),
]


@pytest.mark.parametrize(
    ("choice", "back"),
    [
        (Choice(["persona:ed"]), ["Walk", "Oracle", "Pay Bill"]),
        (Choice(["persona:e*", "journey"], ["oracle"]), ["Walk"]),
        (Choice(["persona:nobody"]), []),
        (Choice(again=frozenset({"oracle ed: /a", "journey pay_bill"})), ["Oracle"]),
        (Choice(again=frozenset({"journey pay_bill (as ed)"})), ["Pay Bill"]),
        (Choice(again=frozenset()), ["Walk", "Oracle", "Pay Bill", "Own"]),
    ],
)
def test_what_is_brought_back(choice, back):
    assert [test.name for test in TESTS if choice.misses(test, ["root", "ed"])] == back


def test_excluding_a_persona_leaves_the_others():
    assert [Choice(["walk"], ["persona:ed"]).takes(["walk"], name) for name in ("root", "ed")] == [True, False]
