"""`featurecrawl bank`."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import click

from FeatureCrawl.cli.last_run import ended_run, out_option, output_folder
from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.config import Config
from FeatureCrawl.model.coverage import DEPTHS
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.reports.conclude import assess
from FeatureCrawl.reports.console import plain
from FeatureCrawl.store.masking import masked
from FeatureCrawl.verdict.bank import why_not
from FeatureCrawl.verdict.judge import Verdict
from FeatureCrawl.verdict.measures import some
from FeatureCrawl.verdict.questions import with_answers
from FeatureCrawl.verdict.reach import banked_reach
from FeatureCrawl.verdict.settings import changes_that_matter, settings_of


@click.command()
@out_option
@config_option
def command(out: Path | None, config_path: Path | None) -> None:
    """Save the last run as the least that later runs must do, with no new crawl.

    The run is judged afresh, with what has been accepted and answered since. Exits 1 if it is still red, and 2 if
    such a run cannot be saved.
    """
    config = config_from(config_path)
    run = ended_run(out := output_folder(out, config))
    if why := _why_unfit(run, config):
        raise CrawlError(plain(f"Nothing was saved: {why}. Crawl again, with 'featurecrawl run --update'."))
    run = with_answers(replace(run, about=replace(run.about, update=True)), config)
    report = assess(run, config, out, date.today())
    red = [f"FAIL  {cause.headline}" for cause in report.red_causes]
    reasons = [f"- {reason}" for reason in (*report.reasons, *report.stale_reasons)]
    for line in (*red, f"Verdict: {report.headline}", *reasons, *report.banked):
        click.echo(plain(line))
    raise SystemExit(report.verdict.exit_code)


def _why_unfit(run: Run, config: Config) -> str:
    if why := why_not(run.about, Verdict("green")):
        return why
    if changed := changes_that_matter(run.settings[0], masked(settings_of(config))):
        return f"the config has changed since this run, in {some(changed)}"
    saved = banked_reach(config.engineering) or run.about.reach
    if DEPTHS.index(run.about.reach) < DEPTHS.index(saved):
        return f"this run had the reach '{run.about.reach}', and the saved one '{saved}'"
    return ""
