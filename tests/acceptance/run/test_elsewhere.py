"""The crawl from an installed wheel, on a remote browser, and over its own report."""

import subprocess
import sys
import zipfile

import pytest
from FeatureCrawl.browser.executable import find_browser
from FeatureCrawl.runner.packaged_files import generic_files
from support.crawling import ROOT, crawl, run, write_config
from support.site import Reply, Site

BROWSER_SERVER = """import sys
from Browser import Browser
library = Browser()
print(library.launch_browser_server(executablePath=sys.argv[1] or None, port=0, wsPath="secret-path-5521"), flush=True)
sys.stdin.read()
library.close_browser_server("ALL")
"""


@pytest.fixture(scope="module")
def site():
    with Site(users=["root"]) as site:
        site.page("/orders", "<p>No orders</p><script>fetch('/api/seen', {method: 'POST'}); throw Error('no')</script>")
        yield site


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    built = run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=ROOT)
    assert built.code == 0, built.said
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_library_and_the_generic_suites_and_no_demo(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    library = (path for path in ROOT.glob("libraries/FeatureCrawl/**/*.*") if "__pycache__" not in path.parts)
    expected = {path.relative_to(ROOT / "libraries").as_posix() for path in library}
    assert names == expected | {f"FeatureCrawl/packaged/{name}" for name in generic_files()}
    assert {"FeatureCrawl/browser/js/extension.js", "FeatureCrawl/packaged/suites/9_verdict.robot"} <= names
    assert [name for name in names if "archive" in name] == []


def test_the_installed_wheel_crawls_from_outside_the_checkout(wheel, site, tmp_path):
    target = tmp_path / "installed"
    installed = run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel, cwd=tmp_path
    )
    assert installed.code == 0, installed.said
    done = crawl(write_config(tmp_path / "project", site), only_tag="walk", PYTHONPATH=str(target))
    assert (done.code, done.ids) == (1, {"root:/orders:area:js_error"}), done.said
    assert f'source="{target}/FeatureCrawl/packaged/suites"' in (done.out / "output.xml").read_text()
    assert run("featurecrawl", "init", site.url, cwd=done.out, PYTHONPATH=str(target)).code == 0
    assert all((done.out / name).is_file() for name in generic_files())


def test_a_remote_browser_is_used_and_guarded(site, tmp_path):
    command = [sys.executable, "-c", BROWSER_SERVER, find_browser() or ""]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        config = write_config(tmp_path, site, browser={"remote_env": "REMOTE"})
        address = server.stdout.readline().strip()
        done = crawl(config, only_tag="walk", REMOTE=address, FEATURECRAWL_BROWSER="no-local-browser")
    assert (done.code, done.ids) == (1, {"root:/orders:area:js_error"}), done.said
    assert (done.out / done.report["findings"][0]["screenshot"]).is_file()
    assert (len(done.report["auditBlocked"]), site.requested("/api/seen")) == (1, [])
    assert "secret-path-5521" not in (done.out / "output.xml").read_text()


def test_the_crawl_finds_nothing_in_its_own_report(reference, tmp_path):
    with Site(users=[]) as site:
        site.route("/crawl_report.html", Reply((reference.out / "crawl_report.html").read_bytes()), public=True)
        config = write_config(
            tmp_path,
            site,
            app={"home": "/crawl_report.html", "public": ["/crawl_report.html"]},
            walk={"also": ["/crawl_report.html"]},
            posture={"impact": "minor", "widths": [320, 360, 768]},
            personas={"reader": {}},
        )
        done = crawl(config, "--no-journeys")
    assert (done.code, done.ids, done.report["posture"]) == (0, set(), {}), done.said
    assert any(page.startswith("reader:/crawl_report.html") for page in done.pages)
