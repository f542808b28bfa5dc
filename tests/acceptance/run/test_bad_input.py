"""Bad input: exit 2, one sentence with the cause, no traceback, and engineering/ as it was."""

import socket

import pytest
from support.crawling import crawl, write_config
from support.site import Site

KNOWN = '# A comment\n[[known]]\nid = "root:/orders:area:blank"\nreason = "Old debt"\n'


@pytest.fixture(scope="module")
def site():
    with Site(users=["root"]) as site:
        site.page("/orders", "<p>No orders</p>")
        yield site


@pytest.fixture
def refused(site, tmp_path):
    def attempt(*options, known=KNOWN, tables=None, **env):
        config = write_config(tmp_path, site, **tables or {})
        (tmp_path / "engineering").mkdir()
        (tmp_path / "engineering/known_findings.toml").write_text(known)
        (tmp_path / "out").mkdir()
        (tmp_path / "out/crawl_report.json").write_text('{"verdict": "green"}')
        done = crawl(config, "--update", *options, **env)
        assert done.code == 2, done.said
        assert "Traceback" not in done.said
        assert [path.read_text() for path in tmp_path.glob("engineering/*")] == [known]
        if not (done.out / "crawl_report.json").exists():
            (sentence,) = done.said.splitlines()
            return sentence
        (sentence,) = done.report["reasons"]
        assert (done.report["verdict"], done.said.count(sentence)) == ("incomplete", 1)
        return sentence

    return attempt


@pytest.mark.parametrize(
    ("options", "more", "words"),
    [
        ("", {"tables": {"walk": {"mneu": "nav"}}}, "unknown key 'walk.mneu'; did you mean 'menu'?"),
        ("--persona rot", {}, "Unknown persona 'rot'; did you mean 'root'?"),
        ("--only /ordres", {}, "Unknown section '/ordres'; did you mean '/orders'?"),
        ("--journey login_from", {}, "Unknown journey 'login_from'; did you mean 'login_form'?"),
        ("--shard 4/3", {}, "write it as I/N"),
        ("--failed nowhere", {}, "nowhere"),
        ("", {"known": "[[known]\n"}, "known_findings.toml is not valid TOML"),
        ("", {"FEATURECRAWL_BROWSER": "no-such-browser"}, "There is no browser at 'no-such-browser'"),
        ("", {"CRAWL_PASSWORD": ""}, "CRAWL_PASSWORD is not set"),
        ("", {"ROBOT_OPTIONS": "--no-such-option"}, "ROBOT_OPTIONS cannot be read"),
        ("", {"ROBOT_OPTIONS": "--include nothing"}, "contains no tests matching tag"),
    ],
)
def test_it_is_refused(refused, options, more, words):
    assert words in refused(*options.split(), **more)


def test_an_application_that_does_not_answer(refused):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert f"does not answer at {url}" in refused("--url", url)
