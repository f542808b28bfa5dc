"""In any dress, a sound application gives no finding, and a dropped check is named. `bench.generated` runs more."""

import random

import pytest
from support.generated.application import Application
from support.generated.dress import dress_of
from support.generated.findings import without_a_browser

SEEDS = range(100, 124)


def is_named(dress, check):
    faulty = Application(dress, check)
    return any(faulty.is_named_in(found.text) for found in without_a_browser(faulty) if not found.is_a_question)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_sound_application_gives_nothing_and_a_dropped_check_is_named(seed):
    sound = Application(dress := dress_of(seed))
    assert without_a_browser(sound) == []
    # Of a list that a script draws, it is the browser's check of the page that reports a row which is refused.
    checks = [check for check in sound.policy.checks if check != "orders" or not dress.by_script]
    assert is_named(dress, random.Random(seed).choice(checks))


@pytest.mark.parametrize(
    "fixed",
    [
        {"drawn_by": "server", "peers": False},
        {"drawn_by": "server", "peers": True},
        {"drawn_by": "graphql", "peers": True, "tenants": True},
    ],
)
def test_each_check_is_named(fixed):
    dress = dress_of(1, **fixed)
    missed = {check for check in Application(dress).policy.checks if not is_named(dress, check)}
    assert missed <= ({"orders"} if dress.by_script else set())
