"""From `init` to a green run, as a new user goes."""

import tomllib

import pytest
import tomlkit
from support.crawling import crawl, run
from support.site import Reply, Site, as_json, redirect, table

PROBE = "<script>fetch('/locale/en')</script>"
QUERY = """<div id="rows">Loading…</div><script>
fetch('/api/query', {method: 'POST'}).then(r => r.json()).then(d => rows.textContent = d.text)</script>"""


@pytest.fixture(scope="module")
def site():
    with Site(users=("admin", "member")) as site:
        site.page("/orders", table(("/orders/17", "Order 17")) + PROBE)
        site.route("/orders/17", "<h1>Order 17</h1><p>Two lamps</p>")
        site.page("/totals", QUERY + PROBE)
        site.page("/users", "<h1>Users</h1><p>All the accounts</p>", users=["admin"])
        site.page("/orders/new", redirect("/orders/18"), users=["admin"])
        site.route("/orders/18", "<h1>Order 18</h1><p>A draft</p>")
        site.link("/logout", "Log out")
        site.route("/api/query", as_json({"text": "Forty lamps"}))
        site.route("/hello", "<p>Hello</p>")
        site.route("/locale/en", Reply("", 405))
        yield site


@pytest.fixture(scope="module")
def project(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    assert run("featurecrawl", "init", site.url, cwd=folder).code == 0
    (folder / "crawl_report.json").write_text("the last run's")
    return folder


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def doctor(project):
    config = project / "featurecrawl.toml"
    written = config.read_text()
    config.write_text(f'{written}\n[personas.ghost]\nusername = "ghost"\npassword_env = "CRAWL_PASSWORD"\n')
    before = files_of(project)
    done = run("featurecrawl", "doctor", cwd=project)
    done.changed_files = files_of(project) != before
    config.write_text(written)
    return done


def suggested(doctor):
    return tomllib.loads(doctor.said[doctor.said.index("# Review") :])


def test_doctor_shows_each_menu_and_first_record(doctor):
    assert "admin: 4 sections in the menu" in doctor.said
    assert "member: 2 sections in the menu" in doctor.said
    assert doctor.said.count("first record /orders/17") == 2


def test_doctor_says_what_is_left_out_and_why(doctor):
    assert "/logout  it logs out" in doctor.said
    assert "/totals  the write guard left it undrawn" in doctor.said


def test_doctor_names_the_persona_that_cannot_log_in(doctor):
    assert doctor.code == 2
    assert "ghost: The persona 'ghost' could not log in" in doctor.said


def test_doctor_changes_no_file(doctor):
    assert not doctor.changed_files


def test_doctor_suggests_config_lines(doctor):
    assert suggested(doctor)["login"] == {"logout": ['a[href$="/logout"]']}
    assert suggested(doctor)["walk"] == {"reads": ["POST /api/query"], "skip": ["/orders/new"]}


def test_the_suggested_lines_give_a_green_run(doctor, project, site):
    config = tomlkit.parse((path := project / "featurecrawl.toml").read_text())
    for name in ("login", "walk"):
        config[name].update(suggested(doctor)[name])
    config["login"]["after"] = "Say Hello"
    with (project / "resources/featurecrawl/walk.resource").open("a") as resource:
        resource.write(f"\nSay Hello\n    [Arguments]    ${{persona}}\n    Go To    {site.url}/hello\n")
    path.write_text(tomlkit.dumps(config))
    # Only a page that is drawn shows its noise.
    again = run("featurecrawl", "doctor", "--persona", "member", cwd=project)
    assert again.code == 0, again.said
    assert [asked.user for asked in site.requested("/hello")] == ["member"]
    del config["login"]["after"]
    (rule,) = suggested(again)["ignore"]
    assert rule == {"check": "http:405", "url": "/locale/en", "reason": ""}
    config["ignore"] = [rule | {"reason": "The client looks for optional translations."}]
    path.write_text(tomlkit.dumps(config))

    done = crawl(path)
    assert done.code == 0, done.said
    assert {"member:/orders:edit", "member:/totals:area", "admin:/users:area"} <= done.pages
    assert [one["status"] for one in done.report["journeys"]] == ["passed"] * 5
