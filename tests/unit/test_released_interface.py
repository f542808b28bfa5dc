"""The keywords, classes, commands, flags and config keys of release 0.1.0 are all still there."""

import json

from support.released import RELEASED, interface

PROMISED = json.loads((RELEASED / "interface.json").read_text(encoding="utf-8"))


def takes_every_call(old, new):
    """A new argument is optional, and leaves the old ones in their places. A required one may become optional."""
    new = [name if (name := one.partition("=")[0]) in old else one for one in new]
    named_only = ("named_only", "keyword_only")
    before, after = ([one for one in each if not one.startswith(named_only)] for each in (old, new))
    optional = all("=" in one or one.startswith("var_") for one in new if one not in old)
    return set(old) <= set(new) and after[: len(before)] == before and optional


def test_nothing_that_was_released_is_gone_or_changed():
    today = interface()
    assert {name.split()[0] for name in PROMISED} == {"keyword", "class", "function", "command", "flag", "config"}
    assert sorted(PROMISED.keys() - today.keys()) == []
    assert {name: today[name] for name, old in PROMISED.items() if not takes_every_call(old, today[name])} == {}


def test_a_change_that_would_break_a_call_is_noticed():
    assert takes_every_call(["a", "named_only b=1"], ["a", "c=2", "named_only b=1"])
    assert takes_every_call(["a"], ["a=1"])
    for changed in (["a"], ["a", "b=2"], ["b=1", "a"], ["a", "b=1", "c"], ["a", "c=2", "b=1"]):
        assert not takes_every_call(["a", "b=1"], changed)
