import json
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner
from FeatureCrawl.cli import interview, main
from FeatureCrawl.cli.commands import init
from FeatureCrawl.config import load_config
from FeatureCrawl.model.entries import About, Run
from FeatureCrawl.model.examination import Examined
from support.site import LOGIN_FORM, Reply, Site, document, redirect


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.route("/admin/", redirect("/admin/login/?next=/admin/"), public=True)
        site.route("/admin/login/", Reply(document(LOGIN_FORM)), public=True)
        site.route("/app", Reply("<div id=app></div>"), public=True)
        site.route("/welcome", Reply(document('<a href="/admin/login/">Sign in</a>')), public=True)
        site.route("/round", redirect("/round"), public=True)
        site.route("/odd", redirect('/login?a="$b\\'), public=True)
        yield site


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("path", "home", "login"),
    [
        ("", "/", "/login"),
        ("/login", "/", "/login"),
        ("/admin/", "/admin/", "/admin/login/"),
        ("/admin/login/", "/admin/", "/admin/login/"),
        ("/admin/login/?next=/admin/orders/", "/admin/orders/", "/admin/login/"),
        ("/welcome", "/welcome", "/admin/login/"),
        ("/app#/start", "/app#/start", None),
        ("/odd", "/odd", '/login?a="$b\\'),
    ],
)
def test_it_finds_the_home_and_login_pages(command, site, tmp_path, path, home, login):
    assert command("init", site.url + path).exit_code == 0
    config = load_config(tmp_path / "featurecrawl.toml")
    assert (config.app.url, config.app.home, config.login.url) == (site.url, home, login)


def test_what_it_writes_is_a_sound_project(command, site, tmp_path):
    command("init", site.url)
    assert "5 journeys" in command("check").output
    schema = (tmp_path / "featurecrawl.toml").read_text().splitlines()[0].removeprefix("#:schema ")
    assert "personas" in json.loads((tmp_path / schema).read_text())["required"]
    steps = yaml.safe_load((tmp_path / ".github/workflows/featurecrawl.yml").read_text())["jobs"]["crawl"]["steps"]
    assert {"CRAWL_PASSWORD": "${{ secrets.CRAWL_PASSWORD }}"} in [step.get("env") for step in steps]


def test_the_workflow_keeps_the_main_branch_s_results_for_pull_requests(command, site, tmp_path):
    command("init", site.url)
    job = yaml.safe_load((tmp_path / ".github/workflows/featurecrawl.yml").read_text())["jobs"]["crawl"]
    restore, save = (step for step in job["steps"] if step.get("uses", "").startswith("actions/cache/"))
    assert "pull_request" in restore["if"]
    assert save["with"]["key"].startswith(restore["with"]["restore-keys"])
    assert restore["with"]["path"] == save["with"]["path"]
    assert any(f"--since {save['with']['path']}" in step.get("run", "") for step in job["steps"])
    assert 0 < job["timeout-minutes"] - load_config(tmp_path / "featurecrawl.toml").limits.minutes <= 15
    assert "crawl_state/" in (tmp_path / ".gitignore").read_text().split()


@pytest.fixture
def interviewed(site, tmp_path, monkeypatch):
    """`init` as on a terminal, with one user whose pages link to an API's description."""
    terminal = SimpleNamespace(isatty=lambda: True)
    seen = Run(About(url=site.url), examined=(Examined("root", 1, [], description="/openapi.json"),))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CRAWL_PASSWORD", "")
    monkeypatch.setattr(init, "sys", SimpleNamespace(stdin=terminal, stdout=terminal))
    monkeypatch.setattr(interview, "examination", lambda config, options: seen)

    def answering(may_change):
        typed = f"root\nsecret\n\n{may_change}\n"
        done = CliRunner().invoke(main, ["init", site.url], input=typed, catch_exceptions=False)
        return done.output, load_config(tmp_path / "featurecrawl.toml")

    return answering


@pytest.mark.parametrize(("answer", "reach"), [("y", "controls"), ("n", None), ("", None)])
def test_it_asks_once_whether_the_data_may_change(interviewed, answer, reach):
    said, config = interviewed(answer)
    assert (said.count("data change?"), config.walk.reach) == (1, reach)


def test_a_description_that_it_finds_goes_into_the_config(interviewed):
    assert interviewed("n")[1].walk.routes == ["/openapi.json"]


def test_without_a_terminal_it_leaves_the_default_reach(command, site, tmp_path):
    assert "data change?" not in command("init", site.url).output
    assert load_config(tmp_path / "featurecrawl.toml").walk.reach is None


def test_it_overwrites_nothing(command, site, tmp_path):
    (tmp_path / "featurecrawl.toml").write_text("mine")
    assert "Kept  featurecrawl.toml" in command("init", site.url).output
    assert (tmp_path / "featurecrawl.toml").read_text() == "mine"
    assert (tmp_path / "suites/9_verdict.robot").is_file()


@pytest.mark.parametrize(
    ("url", "words"),
    [("shop", "is not a web address"), ("SITE/gone", "answers 404"), ("SITE/round", "redirects more than")],
)
def test_a_bad_address_writes_nothing(command, site, tmp_path, url, words):
    done = command("init", url.replace("SITE", site.url))
    assert (done.exit_code, words in done.output, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--start", "serve"], "go together"),
        (["--start", "serve '", "--seed", "fill"], "mend its quotes"),
        (["--start", "serve", "--seed", "false"], "exited with code 1"),
        (["--user", "root"], "CRAWL_PASSWORD is not set"),
    ],
)
def test_commands_or_users_that_cannot_work_write_no_config(command, site, tmp_path, monkeypatch, options, words):
    monkeypatch.delenv("CRAWL_PASSWORD", raising=False)
    done = command("init", site.url, *options)
    assert (done.exit_code, words in done.output, list(tmp_path.glob("*.toml"))) == (2, True, [])
