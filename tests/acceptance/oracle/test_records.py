"""Records of other projects, inferred from lists; banked refusals; and an oracle with nothing to compare."""

import json

import pytest
from support.crawling import crawl, write_config
from support.site import Reply, Site, document, table


def section(site, name, listed, served, after=lambda asked: ""):
    """Records 1 to 3. `listed` and `served` give the numbers that a user's list holds, and that they may open."""

    def listing(asked):
        return (
            f"<h1>{name}</h1>" + table(*((f"/{name}/{n}", f"{name} number {n}") for n in listed(asked))) + after(asked)
        )

    def record(number):
        form = f'<h1>Edit</h1><label>Title <input value="{name} number {number}"></label><p>Status</p><pre>Open</pre>'
        return lambda asked: form if asked.user == "root" or number in served else Reply(document("Not found"), 404)

    site.page(f"/{name}", listing)
    for number in (1, 2, 3):
        site.route(f"/{name}/{number}", record(number))


def scoped(mine):
    return lambda asked: [1, 2, 3] if asked.user == "root" else mine


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        section(site, "sound", scoped([1]), served=[1])
        section(site, "holed", scoped([1]), served=[1, 2, 3])
        section(site, "empty", scoped([]), served=[1, 2, 3])
        section(site, "sorted", lambda asked: [1, 2] if asked.user == "root" else [3, 2], served=[1, 2, 3])
        section(
            site,
            "paged",
            lambda asked: [1, 2, 3] if asked.user == "root" else [int(asked.query.get("page", 1))],
            served=[1, 2, 3],
            after=lambda asked: "".join(f'<a href="/paged?page={n}">{n}</a> ' for n in (1, 2, 3)),
        )
        report = {"root": [("/paged/1", "One"), ("/paged/3", "Three")], "editor": [("/paged/1", "One")]}
        site.page("/report", lambda asked: "<h1>Report</h1>" + table(*report[asked.user]))
        section(site, "blank", scoped([1]), served=[1])
        for number in (2, 3):
            value = f"blank number {number}"
            site.route(
                f"/blank/{number}",
                lambda asked, value=value: (
                    f'<h1>Edit</h1><label>Title <input value="{value if asked.user == "root" else ""}"></label>'
                    "<p>Status</p><pre>Open</pre>"
                ),
            )
        site.page("/staff", "<h1>Staff</h1>" + table(("/staff/1", "Ada Byron")), users=["root"])
        site.route("/staff/1", "<h1>Ada</h1><dl><dt>Pay</dt><dd>70,000 a year</dd></dl>")
        section(site, "people", scoped([1]), served=[1, 2])
        site.link("/people/2", "My details", users=["editor"])
        site.page("/granted", "<h1>Payroll</h1><p>All wages of the year.</p>")
        yield site


@pytest.fixture(scope="module")
def probed(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    config = write_config(folder, site)
    refusal = {
        "persona": "editor",
        "section": "/granted",
        "check": "no_grant",
        "kind": "section",
        "address": "/granted",
    }
    still = {**refusal, "section": "/staff", "address": "/staff"}
    (folder / "engineering").mkdir()
    (folder / "engineering" / "crawl_access.json").write_text(json.dumps({"refusals": [refusal, still]}))
    return crawl(config, "--persona", "editor", only_tag="oracle")


@pytest.mark.parametrize("path", ["/holed", "/empty"])
def test_a_record_that_only_a_wider_list_holds_must_be_refused(probed, path):
    assert probed.checks(path) == {"other_project_record"}


@pytest.mark.parametrize("name", ["sound", "blank"])
def test_a_refused_record_is_no_finding(probed, name):
    outcomes = {one["url"][-1]: one["outcome"] for one in probed.report["access"] if f"/{name}/" in one["url"]}
    assert outcomes == {"2": "refused", "3": "refused"}
    assert probed.checks(f"/{name}") == set()


@pytest.mark.parametrize("name", ["sorted", "paged", "report"])
def test_absence_from_a_list_is_not_always_a_refusal(site, probed, name):
    assert any(asked.user == "editor" for asked in site.requested(f"/{name}"))
    assert probed.checks(f"/{name}") == set()


def test_a_record_in_ones_own_menu_is_not_probed(probed):
    assert {one["url"][-1] for one in probed.report["access"] if "/people/" in one["url"]} == {"3"}


def test_a_record_is_tried_although_its_list_is_refused(probed):
    assert probed.checks("/staff") == {"no_grant"}


def test_a_grant_given_by_mistake_is_access_gained(probed):
    assert probed.checks("/granted") == {"access_gained"}


def test_equal_rights_prove_nothing_and_an_unseen_canary_is_undecided(tmp_path):
    with Site() as site:
        site.page("/notes", "<h1>Notes</h1>")
        config = write_config(tmp_path, site, personas={"editor": {"never_sees": ["Prjoect B"]}})
        done = crawl(config)
    assert done.code == 2
    assert any("proved nothing" in reason for reason in done.report["reasons"])
    assert "editor:canary-1:oracle:undecided" in done.ids


def test_peers_are_each_others_control(tmp_path):
    with Site(["ada", "bo"]) as site:
        site.page("/bills", lambda asked: table((f"/bills/{site.users.index(asked.user) + 1}", "My bill")))
        site.route("/bills/1", "<h1>Bill</h1><pre>Ada owes 12,000</pre>")
        site.route("/bills/2", "<h1>Bill</h1><pre>Bo owes 34,000</pre>", users=["bo"])
        done = crawl(write_config(tmp_path, site), only_tag="oracle")
    assert done.ids == {"bo:/bills:oracle:other_project_record"}
