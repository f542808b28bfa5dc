"""Where a press has led, in an application that routes by its hash."""

from FeatureCrawl.discovery.node import Landing, landing
from FeatureCrawl.model.observation import Exchange, Observation, Request, View
from FeatureCrawl.model.offers import Pressable

BASE = "http://127.0.0.1"
PAGE = f"{BASE}/#/orders"


def after(url, *documents):
    answers = [Exchange(Request("GET", one), 200, {"content-type": "text/html"}, top=True) for one in documents]
    return Observation(PAGE, View(url=url), exchanges=answers)


def test_a_new_hash_route_is_another_page():
    assert landing(PAGE, Pressable(), after(f"{BASE}/#/people")) == (Landing.ELSEWHERE, f"{BASE}/#/people")


def test_a_form_that_loads_the_document_again_stays_on_its_hash_route():
    seen = after(f"{BASE}/?#/orders", f"{BASE}/?")
    assert landing(PAGE, Pressable(sends=True), seen)[0] is Landing.HERE


def test_a_link_to_an_empty_hash_names_no_page():
    assert landing(PAGE, Pressable(), after(f"{BASE}/#")) == (Landing.ELSEWHERE, "")
