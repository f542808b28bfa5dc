"""A look-only crawl needs nothing that Windows lacks."""

from support.crawling import crawl, write_config
from support.site import Site

WITHOUT_POSIX = """
import os, socket, sys
import psutil  # It has a part of its own for each system.
sys.modules.update(fcntl=None, pwd=None)
del os.fork, os.killpg, os.getsid, os.symlink, socket.AF_UNIX
with open(os.environ["STRIPPED"], "a") as log:
    print(*sys.orig_argv, file=log)
"""


def test_a_crawl_passes_without_posix_calls_and_with_a_long_temporary_path(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_POSIX)
    (long := tmp_path / ("long" * 30)).mkdir()
    with Site() as site:
        site.page("/orders", "<h1>Orders</h1><p>Two lamps</p>")
        site.page("/users", "<h1>Users</h1><p>The accounts</p>", users=["root"])
        env = {"PYTHONPATH": str(tmp_path), "STRIPPED": str(tmp_path / "stripped"), "TMPDIR": str(long)}
        done = crawl(write_config(tmp_path, site), "--concurrency", "2", "--no-journeys", **env)
    assert (done.code, len(done.pages)) == (0, 3), done.said
    assert {probe["outcome"] for probe in done.report["access"]} == {"refused"}
    stripped = (tmp_path / "stripped").read_text()
    assert all(process in stripped for process in ("featurecrawl run", "runner.pool", "_argfile.txt", "stage_owner"))
