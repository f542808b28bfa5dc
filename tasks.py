"""The project's tasks. Run them with ./inv, which sets .venv up first."""

import compileall
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from FeatureCrawl.browser.executable import find_browser
from FeatureCrawl.config import load_config
from FeatureCrawl.environment.database.suite import open_suite_database
from FeatureCrawl.model.errors import CrawlError
from invoke.context import Context
from invoke.exceptions import Exit
from invoke.tasks import task

from tests.support.private_cluster import private_cluster

ROOT = Path(__file__).parent


def run(*command: str, **env: str) -> None:
    if code := subprocess.run(command, cwd=ROOT, env=os.environ | env, check=False).returncode:
        raise Exit(code=code)


def apt_install(name: str, *groups: list[str]) -> None:
    """Install Debian's packages, where we may. A group that fails does not keep the next from being installed."""
    if shutil.which("apt-get"):
        print(f"Installing {name}")
        sudo = ["sudo", "--non-interactive"] if shutil.which("sudo") else []
        install = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-yqq", "--no-install-recommends"]
        subprocess.run([*sudo, "apt-get", "update", "-qq"], check=False)
        for packages in groups:
            subprocess.run([*sudo, *install, *packages], stdout=subprocess.DEVNULL, check=False)


def ensure_browser() -> None:
    """A setting, then PATH. With neither, Debian's package where we may install it, or else Playwright's build."""
    try:
        if find_browser(load_config(ROOT / "featurecrawl.toml").browser.executable):
            return
    except CrawlError as error:
        raise Exit(str(error), 2) from None
    apt_install("Chromium", ["chromium", "fonts-dejavu-core"], ["chromium-headless-shell"])
    if not find_browser():
        run("rfbrowser", "install", "chromium")


def ensure_programs(packages: dict[str, str]) -> None:
    """Program → its Debian package. Only one apt can run at a time, so the tests' workers must not install them."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if missing := [name for program, name in packages.items() if not shutil.which(program, path=":".join(folders))]:
        apt_install(", ".join(missing), missing)


@task
def db_setup(_: Context) -> None:
    """Build the demo's suite database afresh."""
    run("featurecrawl", "db", "setup")


@task
def setup(context: Context) -> None:
    """Find or install Chromium, and build the demo's database if there is none."""
    ensure_browser()
    # pip compiles a wheel, but not an editable install. Where Python may not cache, each process would compile anew.
    compileall.compile_dir(ROOT / "libraries", quiet=1)
    try:
        open_suite_database(load_config(ROOT / "featurecrawl.toml")).close()
    except CrawlError:
        db_setup(context)


@task(
    pre=[setup],
    help={
        "postgres": "Use a private PostgreSQL cluster, which is stopped afterwards.",
        "out": "The output folder.",
        "update": "Run at the reach that engineering/ was saved at, and after a green run tighten the ratchet.",
        "options": "More options for 'featurecrawl run', in one string.",
    },
)
def crawl(_: Context, postgres: bool = False, out: str = ".", update: bool = False, options: str = "") -> None:
    """Crawl the demo at the reach 'writes'."""
    with ExitStack() as cluster:
        env = {"CRAWL_DATABASE_URL": cluster.enter_context(private_cluster("archive"))} if postgres else {}
        if postgres:
            run("featurecrawl", "db", "setup", **env)
        mode = ["--update"] if update else ["--reach", "writes"]
        run("featurecrawl", "run", "--out", out, *mode, *shlex.split(options), **env)


@task(pre=[setup], help={"only": "A pytest -k expression.", "unit": "Only the tests that need no browser."})
def test(_: Context, only: str = "", unit: bool = False) -> None:
    """Run the tests of the library."""
    ensure_programs({"mariadbd": "mariadb-server", "initdb": "postgresql"} | ({} if unit else {"npm": "npm"}))
    run(
        "pytest",
        "-q",
        "-n",
        "3",
        "--dist",
        "loadscope",
        "-k",
        only,
        "tests/unit",
        *([] if unit else ["tests/acceptance"]),
    )


@task(pre=[setup])
def examples(_: Context) -> None:
    """Crawl copies of the demo and the Django example, sound and with planted faults."""
    run("pytest", "-q", "-n", "2", "tests/examples")


@task
def lint(_: Context) -> None:
    """Run ruff, mypy, import-linter, Robocop and the demo's tripwire."""
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    run("lint-imports", "--no-cache")
    run("robocop", "check", "suites", "resources")
    run("robocop", "format", "--check", "--no-overwrite", "suites", "resources")
    run("featurecrawl", "check")


@task(pre=[setup], help={"case": "Only the mutants of this case."})
def mutants(_: Context, case: str = "") -> None:
    """Run the demo's mutation campaign."""
    run("featurecrawl", "mutate", "--out", "results/mutants", *(["--case", case] if case else []))


@task(
    pre=[setup],
    help={
        "pages": "How many pages.",
        "presses": "Measure the reach 'controls' instead.",
        "scale": "Crawl the grown demo instead.",
        "reach": "The reach of --scale.",
        "writes": "Time the undoing of a write instead.",
    },
)
def bench(
    _: Context, pages: int = 160, scale: bool = False, writes: bool = False, presses: bool = False, reach: str = "menu"
) -> None:
    """Measure the crawl beside pa11y-ci and bare page loads."""
    named = "writes" if writes else "scale" if scale else "presses" if presses else "compare"
    run(sys.executable, "-m", f"bench.{named}", *([] if writes else [reach] if scale else [str(pages)]))


@task
def docs(_: Context) -> None:
    """Write the keyword documentation to results/FeatureCrawl.html."""
    run("libdoc", "FeatureCrawl", "results/FeatureCrawl.html")
