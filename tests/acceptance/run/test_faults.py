"""However a run ends, it says so once, writes its report and leaves no process. Each fault strikes in mid-page."""

import os
import signal
import subprocess
import sys
import threading
import uuid
from contextlib import suppress

import psutil
import pytest
from FeatureCrawl.environment.processes import STOP_SECONDS, carrying
from FeatureCrawl.verdict.judge import STOPPED
from support.crawling import Crawled, crawl, environment, write_config
from support.site import Site


class Victim:
    """A run that is held at the page /held until `end`."""

    def __init__(self, folder, site):
        self.folder, self.site, self.mark = folder, site, uuid.uuid4().hex
        self.arrived, self.released = threading.Event(), threading.Event()
        site.page("/held", self._hold)
        site.page("/after", "<p>Another page</p>")
        self.config = write_config(folder, site)

    def _hold(self, _):
        if not self.arrived.is_set():
            self.arrived.set()
            self.released.wait(120)
        return "<p>Released</p>"

    def start(self, *command):
        env = environment(RUN_MARK=self.mark, ROBOT_OPTIONS="--include walk --include verdict")
        with (self.folder / "said.txt").open("w") as said:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=env, stdout=said, stderr=said, start_new_session=True
            )
        while not self.arrived.wait(0.1):
            assert self.process.poll() is None, (self.folder / "said.txt").read_text()

    def processes(self):
        return carrying("RUN_MARK", self.mark)

    def descendants(self, wanted):
        found = []
        for one in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # A browser's helpers come and go.
                found += [one] if wanted(one.cmdline()) else []
        return found

    def end(self):
        self.released.set()
        code = self.process.wait(120)
        psutil.wait_procs(self.processes(), timeout=10)
        assert [one.cmdline() for one in self.processes()] == []
        return Crawled(code, (self.folder / "said.txt").read_text(), self.folder)


@pytest.fixture
def victim(tmp_path):
    with Site(users=["root"]) as site:
        yield (victim := Victim(tmp_path, site))
        victim.released.set()
        for process in victim.processes():
            process.kill()


def assert_incomplete(done, words):
    assert (done.code, done.report["verdict"]) == (2, "incomplete"), done.said
    assert len(done.report["reasons"]) == 1, done.report["reasons"]
    assert words in done.report["reasons"][0]
    assert done.said.count(done.report["reasons"][0]) == 1
    assert "Traceback" not in done.said


@pytest.mark.parametrize(("number", "workers"), [("SIGTERM", "1"), ("SIGINT", "2")])
def test_a_signal(victim, number, workers):
    victim.start("featurecrawl", "run", "--concurrency", workers)
    os.killpg(victim.process.pid, signal.Signals[number])
    assert_incomplete(victim.end(), "The run was stopped")


def test_sigterm_ends_a_runner_that_does_not_react(victim):
    victim.start("featurecrawl", "run", "--concurrency", "1")
    (runner,) = psutil.Process(victim.process.pid).children()
    runner.suspend()
    victim.process.terminate()
    victim.process.wait(STOP_SECONDS + 20)
    assert_incomplete(victim.end(), "The run was stopped")


def test_sigterm_ends_a_bare_robot_whose_teardown_hangs(victim, with_suites):
    top = with_suites(victim.folder) / "suites/1_walk/walk.robot"
    top.write_text(top.read_text().replace("Resource ", "Suite Teardown    Sleep    1h\nResource "))
    victim.start(sys.executable, "-m", "robot", "suites")
    victim.process.terminate()
    victim.process.wait(STOP_SECONDS + 20)
    assert victim.end().report["reasons"] == [STOPPED]


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full.")
def test_a_full_disk_is_named_once(victim):
    victim.arrived.set()
    (victim.folder / "output.xml").symlink_to("/dev/full")
    done = crawl(victim.config, out=victim.folder, only_tag="walk")
    said = [line for line in done.said.splitlines() if not line.startswith("Progress")]
    assert (done.code, len(said), "is full: free some space" in said[0]) == (2, 1, True), done.said


def test_a_dead_browser(victim):
    victim.start("featurecrawl", "run", "--concurrency", "1")
    (node,) = victim.descendants(lambda words: bool(words) and words[0].endswith("node"))
    for process in node.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert_incomplete(victim.end(), "The browser died")


def test_a_dead_worker(victim):
    victim.start("featurecrawl", "run", "--concurrency", "2")
    workers = victim.descendants(lambda words: any(word.endswith("_argfile.txt") for word in words))
    max(workers, key=lambda worker: len(worker.children(recursive=True))).kill()
    assert_incomplete(victim.end(), "workers died")


def test_a_dead_server(victim):
    victim.start("featurecrawl", "run", "--concurrency", "1")
    victim.site.answer = lambda _: None
    victim.site.server.shutdown()
    victim.site.server.server_close()
    assert_incomplete(victim.end(), "does not answer")


def test_a_kill_leaves_a_report_and_no_process(victim):
    victim.start("featurecrawl", "run", "--concurrency", "2")
    victim.process.kill()
    victim.process.wait()
    psutil.wait_procs(victim.processes(), timeout=60)
    assert victim.end().report["verdict"] == "incomplete"


def test_a_second_run_is_refused_and_the_one_after_a_kill_works(victim, with_suites):
    with_suites(victim.folder)
    victim.start(sys.executable, "-m", "robot", "suites")
    second = crawl(victim.config, out=victim.folder, only_tag="walk")
    assert (second.code, second.said.count("\n")) == (2, 1), second.said
    assert "Another run is writing" in second.said
    victim.process.kill()
    victim.process.wait()
    after = crawl(victim.config, out=victim.folder, only_tag="walk")
    assert (after.code, after.pages) == (0, {"root:/held:area", "root:/after:area"}), after.said
    victim.end()
