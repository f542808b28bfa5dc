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
from FeatureCrawl.mutation.report import open_report
from FeatureCrawl.mutation.source import restore_left_over


@click.command("mutate")
@config_option
@click.option("--case", "names", metavar="NAME", multiple=True, help="Only this mutant, or those of this case.")
@click.option("--builtin", is_flag=True, help="Plant generic faults instead of the listed ones.")
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), default=".", help="The output folder. Default: this one."
)
def command(config_path: Path | None, names: tuple[str, ...], builtin: bool, out: Path) -> None:
    """Inject faults, and require the checks to catch each. Exits 0 if all are killed, 1 if not, and 2 if it stopped."""
    if builtin and names:
        raise CrawlError("--case chooses among the listed mutants, and --builtin uses none: leave one out.")
    store = restore_left_over(config_path)
    for number in STOPPING:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    with open_report(out.resolve()) as report:
        config = config_from(config_path)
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
