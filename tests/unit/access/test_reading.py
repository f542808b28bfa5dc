"""What a page's markup says of its links."""

import time

import pytest
from FeatureCrawl.checks.danger import danger
from FeatureCrawl.reading.page import read_page

PAGE = "http://app/orders"


def first_link(markup, page=PAGE):
    return read_page(markup, page).links[0]


@pytest.mark.parametrize(
    ("markup", "role"),
    [
        ('<nav><a href="/stock">Stock</a></nav>', "navigation"),
        ('<ul><li><a href="/a">One</a><li class="active"><a href="/b">Two</a></ul>', "navigation"),
        ('<table><tr><td><a href="/o/bakery">Bakery</a><td>12</table>', "record"),
        (
            '<div><div><h2><a href="/o/x">Bakery</a></h2>12</div><div><h2><a href="/o/y">Dairy</a></h2>7</div></div>',
            "record",
        ),
        ('<table><thead><tr><th><a href="?sort=name">Name</a><th>Sum</table>', "sorting"),
        ('<p><a href="?page=2">2</a></p>', "paging"),
        ('<p><a href="/cron/run">Nightly jobs</a></p>', ""),
        ('<ul><li><a href="/o/1/nudge">Nudge</a><li><a href="/o/1/bill">Bill it</a></ul>', ""),
        ('<table><tr><td>Bakery<td><a href="/n/1">Nudge</a><tr><td>Dairy<td><a href="/n/2">Nudge</a></table>', ""),
    ],
)
def test_a_links_place_gives_its_role(markup, role):
    assert first_link(markup).role == role


def test_a_records_name_is_no_order_and_a_list_of_orders_names_no_records():
    row = '<li><a href="{}">{}</a> <small>since May</small></li>'
    records = row.format("/o/1", "Cancel the meeting") + row.format("/o/2", "Buy paint")
    orders = row.format("/o/1/x", "Cancel the meeting") + row.format("/o/1/y", "Buy paint")
    assert [bool(danger(first_link(f"<ul>{rows}</ul>"))) for rows in (records, orders)] == [False, True]


def test_a_page_without_a_body_tag_is_read_as_a_browser_does():
    assert (
        "Wages"
        in read_page("<!doctype html><title>Pay</title><nav></nav><main><td>Wages</td></main>", PAGE).texts.visible
    )


def test_a_meta_refresh_leads_on():
    assert read_page('<meta http-equiv="refresh" content="0; url=/next">', PAGE).location == "http://app/next"


def test_a_long_list_costs_in_proportion():
    def seconds(count):
        rows = "".join(f'<tr><td><a href="/orders/{n}">Order {n}</a><td><button>Info</button>' for n in range(count))
        started = time.process_time()
        assert len(read_page(f"<table>{rows}</table>", PAGE).links) == count
        return time.process_time() - started

    assert seconds(5000) < 30 * seconds(500)
