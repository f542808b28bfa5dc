"""robot, pabot and `featurecrawl run` give one result."""

import shutil
import subprocess

import pytest
from robot.api import ExecutionResult
from support.crawling import ROOT, run


@pytest.fixture(scope="module")
def bare(faulty_project, tmp_path_factory):
    """Runs a command in a copy of the project, with its output in the working folder."""

    def start(*command):
        folder = tmp_path_factory.mktemp("bare")
        for name in ("suites", "resources"):
            shutil.copytree(faulty_project / name, folder / name)
        shutil.copy(faulty_project / "featurecrawl.toml", folder)
        return run(*command, cwd=folder)

    return start


@pytest.mark.parametrize("command", ["robot", "pabot --processes 2", "pabot --processes 2 --testlevelsplit"])
def test_a_bare_runner_equals_the_command(bare, reference, essence, command):
    done = bare(*command.split(), "suites")
    assert essence(done) == essence(reference)
    assert done.code > 0
    top = ExecutionResult(done.out / "output.xml").suite
    assert (top.metadata["Verdict"], top.metadata["Pages"]) == ("red", str(reference.report["pagesVisited"]))
    assert [test.status for test in top.all_tests if "verdict" in test.tags] == ["FAIL"]

    shutil.copy(ROOT / ".gitignore", done.out)
    subprocess.run(["git", "init", "-q"], cwd=done.out, check=True)
    untracked = subprocess.check_output(["git", "status", "--porcelain"], cwd=done.out, text=True).split()[1::2]
    assert untracked == [".gitignore", "featurecrawl.toml", "resources/", "suites/"]


def test_one_suite_file_is_a_narrowed_run(bare, reference):
    done = bare("robot", "suites/2_oracle/oracle.robot")
    assert done.ids == {one for one in reference.ids if ":oracle:" in one}
    assert (done.code, done.report["verdict"], done.report["partial"]) == (1, "red", True)
