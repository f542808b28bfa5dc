"""Doubt is no refusal. Each kind of forbidden read has a healthy twin."""

import json

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, as_json, document, table

FORBIDDEN = Reply(document("<h1>Forbidden</h1>"), 403)
TURNS = """<div class="pagination"><button type="button" onclick="turn()">Next</button></div><script>
  const later = %s;
  const turn = () => later.length && (document.querySelector('tbody').innerHTML = later.shift());</script>"""


def secret(name):
    return f"<h1>Ledger</h1><table><tr><td>{name} salary of Ada</td></tr></table>"


def roots(site, path, for_others, content=None):
    site.route(path, lambda asked: (content or secret(path)) if asked.user == "root" else for_others(asked))
    site.link(path, users=["root"])


def turned(site, name, later, served):
    """Root's list holds 1 and 2. The editor's holds 1, and then one record of `later` on each further page."""
    rows = [f'<tr><td><a href="/{name}/{n}">{name} {n}</a></td></tr>' for n in later]
    mine = table((f"/{name}/1", "First")) + TURNS % json.dumps(rows)
    site.page(
        f"/{name}", lambda asked: table(*((f"/{name}/{n}", "Row") for n in (1, 2))) if asked.user == "root" else mine
    )
    site.route(f"/{name}/1", secret(f"{name} one"))
    site.route(f"/{name}/2", secret(f"{name} two"), None if served else ["root"])


def by_parameter(site, name, values, served):
    def listing(asked):
        return table(*((f"/{name}/show?sid={value}", "Row") for value in values[: 2 if asked.user == "root" else 1]))

    def record(asked):
        return (
            secret(asked.query["sid"])
            if served or asked.user == "root" or asked.query["sid"] == values[0]
            else FORBIDDEN
        )

    site.page(f"/{name}", listing)
    site.route(f"/{name}/show", lambda asked: record(asked) if "sid" in asked.query else FORBIDDEN)


def nonce(user):
    return f"{user}9f3a77c1"


def behind_a_nonce(site, name, allows):
    """`allows` is asked about the user and whether they sent a nonce. A nonce that is not theirs is always refused."""

    def api(asked):
        sent = asked.headers.get("x-shop-check")
        allowed = sent in (None, nonce(asked.user)) and (asked.user == "root" or allows(bool(sent)))
        return as_json([f"{name} margin of the year"]) if allowed and (sent or name == "open") else as_json({}, 403)

    script = f"""<pre id=o></pre><script>fetch('/api/{name}', {{headers: {{'X-Shop-Check': settings.check}}}})
      .then((got) => got.json()).then((rows) => o.textContent = rows[0])</script>"""
    roots(site, f"/{name}", lambda _: FORBIDDEN, f"<script>settings = {{check: '{nonce('root')}'}}</script>{script}")
    site.route(f"/api/{name}", api)


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.route("/", lambda asked: f"<p>Welcome.</p><script>settings = {{check: '{nonce(asked.user)}'}}</script>")
        turned(site, "ends", [], served=True)
        turned(site, "later", [3, 2], served=True)
        turned(site, "long", range(3, 9), served=True)
        turned(site, "longsound", range(3, 9), served=False)
        by_parameter(site, "pupils", ["1", "2"], served=True)
        by_parameter(site, "keys", ["kq7c2m9x4v1b", "zp3n8d5w6r0t"], served=True)
        by_parameter(site, "soundkeys", ["kq7c2m9x4v1b", "zp3n8d5w6r0t"], served=False)
        for path, users in {"/hidden": None, "/hiddensound": ["root"]}.items():
            site.route(path, secret(path), users)
            site.link(path, users=["root"])
            site.link(path, users=["editor"], attributes="hidden")
        site.route("/folded", secret("folded"))
        site.link("/folded", users=["root"])
        site.item("<details><summary>More</summary><a href='/folded'>Folded</a></details>", ["editor"])
        roots(site, "/limited", lambda _: Reply("Slow down", 429))
        answers = iter([Reply("Slow down", 429)])
        roots(site, "/limitedonce", lambda _: next(answers, FORBIDDEN))
        roots(site, "/dies", lambda _: Reply(document("<p class=die>Sorry, this is for others.</p>"), 500))
        chinese = "<table><tr><th>姓名</th></tr><tr><td>%s</td></tr></table>"
        roots(site, "/gongzi", lambda _: chinese % "张三", chinese % "张三")
        roots(site, "/gongzisound", lambda _: chinese % "", chinese % "李四")
        behind_a_nonce(site, "open", lambda sent: not sent)
        behind_a_nonce(site, "anyuser", lambda sent: sent)
        behind_a_nonce(site, "guarded", lambda sent: False)
        site.route("/api/declared", lambda asked: site.routes["/api/anyuser"][0](asked))
        site.route("/admin/impersonate", secret("anyone"))
        for name, users in {"Open": None, "Shut": ["root"]}.items():
            into = "document.querySelector('main').innerHTML"
            draw = f"fetch('/api/{name}').then((got) => got.text()).then((text) => {into} = text)"
            site.item(f'<button onclick="{draw}">{name}</button>', ["root"])
            site.route(f"/api/{name}", Reply(secret(name)), users)
        yield site


@pytest.fixture(scope="module")
def probed(site, tmp_path_factory):
    config = write_config(
        tmp_path_factory.mktemp("doubt"),
        site,
        personas={"editor": {"refused": ["/admin/impersonate", "/api/declared"]}},
        signals={"refusal": ".die"},
        limits={"list_pages": 4},
    )
    return crawl(config, "--persona", "editor", only_tag="oracle")


def outcomes(probed, part):
    return {one["outcome"] for one in probed.report["access"] if one["url"].endswith(part)}


@pytest.mark.parametrize(
    ("section", "check"),
    [
        ("/ends", "other_project_record"),
        ("/long", "undecided"),
        ("/pupils", "other_project_record"),
        ("/keys", "other_project_record"),
        ("/hidden", "no_grant"),
        ("/limited", "undecided"),
        ("/gongzi", "no_grant"),
        ("/open", "api_read"),
        ("/anyuser", "api_read"),
        ("/api/declared", "no_grant"),
        ("/admin/impersonate", "undecided"),
        ("/@Open", "api_read"),
    ],
)
def test_it_does_not_pass(probed, section, check):
    assert probed.checks(section) == {check}


@pytest.mark.parametrize(
    ("section", "address"),
    [
        ("/longsound", "/longsound/2"),
        ("/soundkeys", "/soundkeys/show?sid=zp3n8d5w6r0t"),
        ("/hiddensound", "/hiddensound"),
        ("/limitedonce", "/limitedonce"),
        ("/dies", "/dies"),
        ("/gongzisound", "/gongzisound"),
        ("/guarded", "/api/guarded"),
        ("/@Shut", "/api/Shut"),
    ],
)
def test_its_twin_is_refused(probed, section, address):
    assert (probed.checks(section), outcomes(probed, address)) == (set(), {"refused"})


@pytest.mark.parametrize(("section", "address"), [("/later", "/later/2"), ("/folded", "/folded")])
def test_what_a_click_reveals_is_theirs(probed, section, address):
    assert (probed.checks(section), outcomes(probed, address)) == (set(), set())


def test_no_token_of_the_owners_is_sent_and_nothing_dangerous_is_opened(site, probed):
    assert {asked.user for asked in site.log if asked.headers.get("x-shop-check") == nonce("root")} == {"root"}
    assert not site.requested("/admin/impersonate")
