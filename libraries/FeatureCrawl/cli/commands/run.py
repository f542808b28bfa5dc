"""`featurecrawl run`."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.config import Options
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation.source import restore_left_over
from FeatureCrawl.runner.launch import launch, output_folder, robot_options

_EARLIER = ("failed", "since", "balance", "resume")


@click.command("run")
@config_option
@click.option("--out", type=click.Path(path_type=Path, file_okay=False), help="The output folder. Default: this one.")
@click.option("--persona", metavar="A,B", multiple=True, help="Only these personas. The controls still log in.")
@click.option("--only", metavar="A,B", multiple=True, help="Only these sections, by name, title or address.")
@click.option("--reach", metavar="DEPTH", help="How far to go: menu, browse, controls or writes. Default: walk.reach.")
@click.option("--at", metavar="ADDRESS", help="Open the section of --only at this address, and do not search for it.")
@click.option("--press", metavar="A>B", help="In the section of --only, press only these controls.")
@click.option("--max", metavar="N", help="Only the first N sections of each persona.")
@click.option("--journey", metavar="A,B", multiple=True, help="Only these journeys.")
@click.option("--no-journeys", is_flag=True, help="Leave the journeys out.")
@click.option("--failed", metavar="DIR", help="Only what was red in the run whose reports are in DIR.")
@click.option("--since", metavar="DIR", help="Send every read again, and open only what differs from the run in DIR.")
@click.option("--resume", metavar="DIR", help="Go on with the stopped run whose output is in DIR.")
@click.option("--shard", metavar="I/N", help="Only this part of the work. Join the parts with 'featurecrawl merge'.")
@click.option(
    "--balance", metavar="DIR", help="Even the shards out by the durations of the run whose report is in DIR."
)
@click.option("--concurrency", metavar="N", help="How many workers. Default: the number of cores, 4 at most.")
@click.option("--headful", is_flag=True, help="Show the browser.")
@click.option("--strict", is_flag=True, help="Tolerate no listed finding.")
@click.option("--update", is_flag=True, help="After a green full run, save it as the least that later runs must do.")
@click.option("--trace", is_flag=True, help="Keep a Playwright trace of each red page.")
@click.option("--private", is_flag=True, help="Leave screenshots and page text out of the reports.")
@click.option("--url", help="Use the application that is running at this address.")
@click.option("--audit", is_flag=True, help="Only look and report, and tolerate no finding.")
@click.option("--page-content", is_flag=True, help="Keep screenshots and page text in an audit's reports.")
@click.option("--i-know-this-is-staging", is_flag=True, help="Needed for --audit.")
@click.option("--entity", metavar="NAME", help="The name that the audited installation must give.")
@click.option("--as", metavar="A,B", multiple=True, help="The personas of an audit.")
def command(config_path: Path | None, out: Path | None, **given: Any) -> None:
    """Crawl the application. Exits 0 if green, 1 if red, and 2 if incomplete or if it could not run."""
    out = out or (Path(given["resume"]) if given["resume"] else None)
    with ExitStack() as held:
        try:
            more = _keep_earlier_reports(given, held)
        except CrawlError:
            # The last run's verdict must not pass for this one's, unless it is what was asked about.
            named = [Path(given[name]).resolve() for name in _EARLIER if given[name]]
            if out and not {out.resolve(), out.resolve() / "crawl_report.json"} & set(named):
                (out / "crawl_report.json").unlink(missing_ok=True)
            raise
        folder = held.enter_context(output_folder(out))
        restore_left_over(config_path)
        options = Options.parse(lambda name: given.get(name.lower()) or None)
        raise SystemExit(launch(config_from(config_path), options, folder, more))


def _keep_earlier_reports(given: dict[str, Any], held: ExitStack) -> list[str]:
    """Point the options at copies of the reports that they name. Gives the further arguments for Robot."""
    rerun = robot_options().get("rerunfailed") or robot_options().get("rerunfailedsuites")
    for name in (name for name in _EARLIER if given[name]):
        given[name] = held.enter_context(_kept_report(Path(given[name]), name))
    return ["--variable", f"RERUN_REPORT:{held.enter_context(_kept_report(Path(rerun).parent))}"] if rerun else []


@contextmanager
def _kept_report(folder: Path, option: str = "") -> Iterator[str]:
    """A copy of what an option needs of an earlier run, which may be the one that this run replaces."""
    # Other runs start faster without these.
    from FeatureCrawl.plan.memory import check_resumable, copy_state
    from FeatureCrawl.reports.json_report import read_report, red_work, report_in

    report = report_in(folder)
    with tempfile.TemporaryDirectory(prefix="featurecrawl-earlier-") as kept:
        if option == "resume":
            check_resumable(report.parent)
        else:
            (red_work if option == "failed" else read_report)(report)
        if option in ("since", "resume"):
            copy_state(report.parent, Path(kept))
        if report.is_file():
            shutil.copy(report, Path(kept, "crawl_report.json"))
        yield kept
