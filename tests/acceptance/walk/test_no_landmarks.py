"""Pages that do not mark their menu, or mark only its dropdowns."""

from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from support.crawling import crawl, write_config
from support.site import Site, document

TEXT = "<h1>Page</h1><p>Some text.</p>"
LINKS = '<a href="/orders">Orders</a> <a href="/runs?state=failed&since={now}">Failed runs</a>'
DRAWS_A_LIST = (
    "this.ariaExpanded = true; document.body.insertAdjacentHTML('beforeend', "
    "'<div role=menu><a role=menuitem href=/{0}>{0}</a></div>')"
)
BUTTONS = "".join(
    f'<button aria-haspopup="menu" aria-expanded="false" onclick="{DRAWS_A_LIST.format(name)}">More {name}</button>'
    for name in ("pools", "users")
)
HIDDEN_LIST = '<ul role="menu" hidden><li><a href="/pools">Pools</a></li><li><a href="/users">Users</a></li></ul>'
BARS = {
    "dropdowns-drawn-on-click": f"<div>{LINKS}{BUTTONS}</div>",
    "hidden-dropdown": f"<div>{LINKS}{HIDDEN_LIST}</div>",
    "hidden-dropdown-in-a-bar": f'<div class="navbar">{LINKS}{HIDDEN_LIST}</div>',
}


@pytest.mark.parametrize("bar", BARS)
def test_every_entry_is_walked_under_one_name_and_none_is_forbidden(tmp_path, bar):
    class Unmarked(Site):
        def framed(self, asked, content):
            return document(content, BARS[bar].replace("{now}", quote(datetime.now(UTC).isoformat())))

    with Unmarked() as site:
        for path in ("/orders", "/runs", "/pools", "/users"):
            site.route(path, TEXT)
        crawled = crawl(write_config(tmp_path, site), "--no-journeys")
    sections = ("/orders", "/runs?state=failed", "/pools", "/users")
    assert crawled.pages >= {f"{user}:{section}:area" for user in site.users for section in sections}
    assert crawled.ids == set()
