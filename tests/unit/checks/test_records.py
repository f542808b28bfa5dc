from FeatureCrawl.checks.records import record_links
from FeatureCrawl.model.observation import Control, View

SITE = "http://127.0.0.1"


def records(*links, menu=(), configured=False):
    found = record_links(links, View(f"{SITE}/orders"), set(menu), configured)
    return [one.url.removeprefix(SITE) for one in found]


def link(address, **more):
    return Control(SITE + address, **more)


def test_each_row_gives_its_own_record_and_not_what_it_refers_to():
    rows = [link(f"/{kind}/{row}", row=row, table=True) for row in (1, 2) for kind in ("clients", "orders")]
    assert records(*rows) == ["/orders/1", "/orders/2"]


def test_sorting_paging_creating_and_menu_entries_are_no_records():
    others = [link("/orders?sort=2", row=0), link("/orders/2", pager=True), link("/orders/new", row=1)]
    assert records(*others, link("/orders/7", row=2), menu=["/orders/7"]) == []


def test_one_link_to_elsewhere_makes_no_list_and_a_grid_of_them_does():
    assert records(link("/users/1")) == []
    assert records(link("/users/1"), link("/users/2")) == ["/users/1", "/users/2"]


def test_the_configured_selector_decides():
    assert records(link("/orders/1", row=0), link("/x", chosen=True), configured=True) == ["/x"]
