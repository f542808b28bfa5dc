"""A server-rendered site: what in its menu and its lists is opened, and what is left alone."""

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, redirect, table

TEXT = "<h1>Page</h1><p>Some text.</p>"
HOVER = "<style>.drop ul{display:none}.drop:hover ul{display:block}</style>"
LAZY = "fetch('/menu-part').then(r => r.text()).then(html => this.nextElementSibling.innerHTML = html)"
DRAWER = "this.insertAdjacentHTML('afterend', '<div role=dialog><a href=/in-drawer>All pages</a></div>')"
ENTRIES = {
    "/hovered": f'{HOVER}<div class="drop"><span>More</span><ul><li><a href="/hovered">Hovered</a></li></ul></div>',
    "/folded": '<details><summary>Admin</summary><a href="/folded">Folded</a></details>',
    "/lazy": f'<button type="button" onclick="{LAZY}">Reports</button><div></div>',
    "/in-drawer": f'<button type="button" onclick="{DRAWER}">Pages</button>',
    "/by-script": """<a href="javascript:void(0)" onclick="location = '/by-script'">By script</a>""",
    "/by-form": '<form action="/by-form"><button>By form</button></form>',
    "/shadowed": '<x-link><template shadowrootmode="open"><a href="/shadowed">Shadowed</a></template></x-link>',
    "/new-window": '<a href="/new-window" target="_blank">New window</a>',
    "/deleted-items": '<a href="/deleted-items">Deleted items</a>',
    "/archive": '<a href="/archive">Archive</a>',
    "/sign-offs": '<a href="/sign-offs">Pending sign-off</a>',
    "/übersicht": '<a href="/übersicht">Übersicht</a>',
}
DRAWS = """<button {} onclick="document.querySelector('main').innerHTML = '<h1>{}</h1>'">{}</button>"""


def row(*cells):
    return "<table><tr><th>Name</th></tr><tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr></table>"


def record_only(asked):
    return TEXT if "id" in asked.query else row('<a href="?sort=name">A</a>', '<a href="?id=4">Ada</a>')


# List → its content, and the record that must be opened.
LISTS = {
    "/orders": (row('<a href="/orders/1/delete">x</a>', '<a href="/orders/1">First</a>'), "/orders/1"),
    "/posts": (
        row('<a href="/posts/9" data-method="delete">x</a>', '<a href="/posts/9/edit">Edit</a>'),
        "/posts/9/edit",
    ),
    "/users": (row('<a href="/u/3/x"><i class="fa fa-trash">&nbsp;</i></a>', '<a href="/u/3">Ada</a>'), "/u/3"),
    "/tasks": (row('<a href="/t?op=done&id=2">Mark as done</a>', '<a href="/t/2">Paint</a>'), "/t/2"),
    "/bills": (row('<a href="/clients/5">Acme</a>', '<a href="/bills/INV-0042">INV-0042</a>'), "/bills/INV-0042"),
    "/wiki": ('<h1>Wiki</h1><ul><li><a href="/wiki/first-steps">First steps</a></li></ul>', "/wiki/first-steps"),
    "/cards": ('<a href="/cards/new">New</a><div class="card"><a href="/cards/7">Seven</a></div>', "/cards/7"),
    "/tiles": (
        '<div class="grid"><div><a href="/product/12">Lamp</a></div><div><a href="/product/13">Desk</a></div></div>',
        "/product/12",
    ),
    "/slugs": (
        '<div><a href="/slugs/red-lamp">Lamp</a></div><div><a href="/slugs/oak-desk">Desk</a></div>',
        "/slugs/red-lamp",
    ),
    "/people.php": (record_only, "/people.php?id=4"),
    "/clicked": ("""<table><tr onclick="location = '/clicked/8'"><td>Eight</td></tr></table>""", "/clicked/8"),
    "/buttons": (row("Nine", """<button onclick="location = '/buttons/9'">Edit</button>"""), "/buttons/9"),
    "/framed": ('<iframe title="List" src="/frame"></iframe>', "/framed/2"),
    "/shadow": (
        f"<x-list><template shadowrootmode=open>{table(('/shadow/3', 'Three'))}</template></x-list>",
        "/shadow/3",
    ),
    "/headed": (
        '<table><tr><th><a href="/headed/by/name">Name</a></th></tr><tr><td><a href="/h/6">Six</a></td></tr></table>',
        "/h/6",
    ),
}
BANNER = """<div id="cookies" role="dialog" style="position:fixed;inset:0;background:#fff">We use cookies.
<button onclick="this.parentNode.remove()">Agree</button></div>"""


class BannerSite(Site):
    def framed(self, asked, content):
        return super().framed(asked, content + BANNER)


@pytest.fixture(scope="module")
def other():
    with Site() as other:
        yield other


@pytest.fixture(scope="module")
def site(other):
    with BannerSite(["root"]) as site:

        def ends_session(asked):
            site.sessions.pop(asked.session)
            return "<h1>Goodbye</h1>"

        def expires_once(asked):
            if len(site.requested("/expiring")) > 1:
                return "<h1>Still here</h1><script>null.x</script>"
            site.sessions.clear()
            return redirect("/login")

        site.page("/switch", ends_session)
        for path, markup in ENTRIES.items():
            site.item(markup)
            site.route(path.replace("ü", "%C3%BC"), TEXT)
        site.item(DRAWS.format("", "Sales this week", "Summary"))
        site.item(DRAWS.format("", "Stock this week", "Summary"))
        site.item(DRAWS.format("aria-disabled=true", "Uploads are off", "Upload"))
        site.route("/menu-part", Reply('<a href="/lazy">Lazy</a>'))
        site.page("/expiring", expires_once)
        for path, (content, record) in LISTS.items():
            site.route(record, TEXT)
            site.page(path, content)
        site.route("/frame", Reply('<base target="_top">' + table(("/framed/2", "Two"))))
        site.page("/empty", "<h1>Empty</h1>" + row("No records yet"))
        site.page("/tags", row("Urgent", """<a href="/tags/5" onclick="return confirm('Sure?')">x</a>"""))
        site.page("/export", Reply("a,b", kind="text/csv", headers={"Content-Disposition": "attachment"}))
        site.page("/manual", Reply(b"%PDF-1.4", kind="application/pdf"))
        site.page("/forum", redirect(f"{other.url}/forum"))
        site.page("/reindex", TEXT)
        site.link(f"{other.url}/status", "Status")
        site.link("mailto:help@example.org", "Help")
        site.link("/logout", "Bye")
        site.link("/session/end", "Sign out")
        site.item('<form method="post" action="/leave"><button>Log out</button></form>')
        site.page("/last", TEXT)
        yield site


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    walk = {"dismiss": ["#cookies button"], "skip": ["/reindex*"]}
    return crawl(write_config(tmp_path_factory.mktemp("menus"), site, walk=walk), only_tag="walk")


@pytest.mark.parametrize("path", ENTRIES)
def test_an_entry_is_reached(crawled, path):
    assert f"root:{path}:area" in crawled.pages


@pytest.mark.parametrize("path", LISTS)
def test_the_first_record_is_opened(crawled, site, path):
    opened = {page["mode"]: page["url"] for page in crawled.report["pages"] if page["section"] == path}
    assert opened == {"list": site.url + path, "edit": site.url + LISTS[path][1]}


def test_items_with_one_label_get_two_names_and_a_disabled_one_gets_none(crawled):
    assert {page for page in crawled.pages if "@" in page} == {"root:/@Summary:area", "root:/@Summary~2:area"}


def test_an_empty_list_has_no_edit_page(crawled):
    assert {page for page in crawled.pages if ":/empty:" in page} == {"root:/empty:list"}


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("/logout", "logs out"),
        ("/session/end", "logs out"),
        ("/leave", "logs out"),
        ("/orders/1/delete", "deletes"),
        ("/posts/9", "DELETE"),
        ("/u/3/x", "deletes"),
        ("/t?op=done&id=2", "changes a record"),
        ("/tags/5", "confirmation"),
        ("/reindex", "walk.skip"),
    ],
)
def test_a_harmful_link_is_listed_and_never_requested(crawled, site, address, reason):
    assert reason in crawled.skipped(address)
    assert not site.requested(address.partition("?")[0])


def test_other_hosts_and_mail_are_listed_and_never_requested(crawled, other):
    for ending in ("/status", "mailto:help@example.org", "/forum"):
        assert "leaves the application" in crawled.skipped(ending)
    assert other.log == []


@pytest.mark.parametrize("path", ["/export", "/manual"])
def test_a_download_is_recorded_as_one(crawled, path):
    assert "download" in crawled.skipped(path)


def test_a_plain_link_that_ends_the_session_is_listed_and_the_walk_goes_on(crawled):
    assert "ends the session" in crawled.skipped("/switch")
    assert "root:/switch:area" not in crawled.pages
    assert "root:/last:area" in crawled.pages


def test_a_page_is_redone_after_the_session_expires_and_nothing_else_is_blamed(crawled):
    assert crawled.ids == {"root:/expiring:area:js_error"}
    assert crawled.report["verdict"] == "red"


def test_an_empty_menu_ends_the_run_and_says_where_the_home_page_led(tmp_path):
    with Site(["root"]) as site:
        site.route("/", redirect("/welcome"))
        site.route("/welcome", "<h1>Welcome back</h1><p>You are logged in.</p>")
        crawled = crawl(write_config(tmp_path, site), only_tag="walk")
    assert crawled.code == 2
    assert f"which led to {site.url}/welcome: set walk.menu or app.home" in crawled.said
