"""What the oracle plans to try, from menus, grants and the bank."""

import pytest
from FeatureCrawl.access.plan import Application, Offered, Plan
from FeatureCrawl.adapters.base import KnownRecord
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.urls import address
from FeatureCrawl.verdict.files import Refusal

SITE = Site("http://app")


def user(*menu, settings=None, **grants):
    sections = [one if isinstance(one, Section) else Section(SITE.url(one), name=one) for one in menu]
    return Offered(Persona(username="someone", password_env="PASSWORD", **settings or {}), sections, **grants)


def plan(clerk, banked=(), others=None, **app):
    root = user("/orders", "/pay", settings={"unrestricted": True})
    return Plan("clerk", {**(others or {}), "root": root, "clerk": clerk}, Application(SITE, **app), banked)


def targets(planned):
    found = (target for item in planned.items.values() for target in item.targets.values())
    return {address(one.url): f"{one.check} {one.source}{' banked' * one.banked}" for one in found}


PAY = {"/pay": "no_grant inferred"}


@pytest.mark.parametrize(
    ("clerk", "app", "expected"),
    [
        (user("/orders"), {}, PAY),
        (user("/orders", "/pay/"), {}, {}),
        (user("/orders"), {"public": ["/p*"]}, {}),
        (user("/orders", settings={"allowed": ["/pay"]}), {}, {}),
        (user("/orders", levels={"/pay": 1}), {}, {}),
        (user("/orders", "/pay", levels={"/pay": 0}), {}, {"/pay": "no_grant declared"}),
        (user("/orders", settings={"refused": ["/keys"]}), {}, PAY | {"/keys": "no_grant declared"}),
        (user("/orders", levels={"keys": 0}), {"sections": {"keys": "/k"}}, PAY | {"/k": "no_grant declared"}),
        (user("/orders", tools=set()), {"tool_links": {"csv": "/csv"}}, PAY | {"/csv": "tool_deeplink:csv declared"}),
        (user("/orders", tools={"csv"}), {"tool_links": {"csv": "/csv"}}, PAY),
        (user("/orders"), {"tool_links": {"csv": "/csv"}}, PAY),
        (
            user(
                "/orders",
                records=[KnownRecord("/orders", "/orders/1", True), KnownRecord("/orders", "/orders/2", False)],
            ),
            {},
            PAY | {"/orders/2": "other_project_record declared"},
        ),
    ],
)
def test_what_is_tried(clerk, app, expected):
    assert targets(plan(clerk, **app)) == expected


def test_a_banked_refusal_is_tried_although_it_is_now_in_the_menu():
    banked = [
        Refusal(persona=name, section="/pay", check="no_grant", kind="section", address="/pay")
        for name in ("clerk", "other")
    ]
    assert targets(plan(user("/orders", "/pay"), banked)) == {"/pay": "no_grant banked banked"}
    assert targets(plan(user("/orders"), banked)) == {"/pay": "no_grant inferred banked"}
    assert targets(plan(user("/orders", "/pay"), banked[1:])) == {}


def test_a_denied_section_with_no_address_is_unknown():
    assert plan(user("/orders", levels={"keys": 0})).unknown == ["keys"]


@pytest.mark.parametrize(
    ("boss", "owners"),
    [
        (user("/pay"), ("root", "boss")),
        (user("/orders"), ("root",)),
        (user("/pay", settings={"refused": ["/pay"]}), ("root",)),
        (user("/pay", levels={"/pay": 0}), ("root",)),
    ],
)
def test_the_controls_are_the_entitled_with_the_widest_first(boss, owners):
    assert plan(user("/orders"), others={"boss": boss}).items["/pay"].targets["/pay"].owners == owners


def test_a_shared_list_is_compared_with_the_unrestricted_alone():
    assert plan(user("/orders"), others={"peer": user("/orders")}).items["/orders"].shared == ("root",)


def test_peers_are_compared_with_each_other():
    peers = {name: user("/orders") for name in ("ann", "bob", "cy")}
    assert Plan("ann", peers, Application(SITE)).items["/orders"].shared == ("bob", "cy")


def test_a_page_beyond_the_menu_is_tried_or_listed():
    def deep(address):
        return Section(SITE.url(address), name=address, in_menu=False)

    planned = plan(user("/orders", "/pay", deep("/doc/1")), others={"boss": user(deep("/doc/2"), deep("/keys"))})
    assert (list(targets(planned)), list(planned.left)) == (["/keys"], [SITE.url("/doc/2")])
