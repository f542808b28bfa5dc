"""`featurecrawl mutate`."""

import signal
from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.environment.lock import hold_lock
from FeatureCrawl.environment.processes import STOPPING
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.mutation.builtin import Builtin
from FeatureCrawl.mutation.campaign import Campaign
from FeatureCrawl.mutation.removals import Removals
from FeatureCrawl.mutation.report import open_report
from FeatureCrawl.mutation.source import restore_left_over


@click.command("mutate")
@config_option
@click.option("--case", "names", metavar="NAME", multiple=True, help="Only this mutant, or those of this case.")
@click.option("--builtin", is_flag=True, help="Plant generic faults instead of the listed ones.")
@click.option("--pattern", "patterns", metavar="TEXT", multiple=True, help="Take out each occurrence of this in turn.")
@click.option("--in", "within", metavar="PATH", multiple=True, help="Look for --pattern only at this path or glob.")
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), default=".", help="The output folder. Default: this one."
)
def command(
    config_path: Path | None,
    names: tuple[str, ...],
    builtin: bool,
    patterns: tuple[str, ...],
    within: tuple[str, ...],
    out: Path,
) -> None:
    """Inject faults, and require the checks to catch each. Exits 0 if all are killed, 1 if not, and 2 if it stopped."""
    if builtin and names:
        raise CrawlError("--case chooses among the listed mutants, and --builtin uses none: leave one out.")
    if builtin and patterns:
        raise CrawlError("--builtin and --pattern each say which faults to inject: leave one out.")
    if within and not patterns:
        raise CrawlError("--in says where to look for a pattern: add --pattern.")
    store = restore_left_over(config_path)
    for number in STOPPING:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    with open_report(out.resolve()) as report:
        config = config_from(config_path)
        campaign: Builtin | Campaign | Removals
        if patterns:
            campaign = Removals(config, store, patterns, within, names)
        else:
            campaign = Builtin(config) if builtin else Campaign(config, store, names)
        with hold_lock(config, "a mutation campaign"):
            campaign.run(report)
        report.write(complete=campaign.whole)
        report.show()
    raise SystemExit(0 if report.passed else 1)


def _stop(*_: object) -> None:
    """A second signal must not cut the clean-up short."""
    for number in STOPPING:
        signal.signal(number, signal.SIG_IGN)
    raise CrawlError("The campaign was interrupted: run it again for a complete result.")
