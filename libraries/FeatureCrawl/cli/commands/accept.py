"""`featurecrawl accept`."""

from collections import Counter
from datetime import date, datetime
from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.console import plain
from FeatureCrawl.reports.json_report import last_output, read_report
from FeatureCrawl.verdict.accept import accept, choose
from FeatureCrawl.verdict.files import KNOWN
from FeatureCrawl.verdict.measures import counted


@click.command()
@click.argument("ids", metavar="[ID...]", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every finding of the run.")
@click.option("--check", "checks", metavar="NAME", multiple=True, help="The findings of this check.")
@click.option("--section", "sections", metavar="NAME", multiple=True, help="The findings in this section.")
@click.option("--reason", required=True, help="Why these findings are tolerated.")
@click.option("--intermittent", is_flag=True, help="List them as faults that come and go.")
@click.option("--expires", type=click.DateTime(["%Y-%m-%d"]), help="The last day on which they are tolerated.")
@click.option("--out", type=click.Path(path_type=Path), help="The run's output folder. Default: the last run's.")
@config_option
def command(
    ids: tuple[str, ...],
    everything: bool,
    checks: tuple[str, ...],
    sections: tuple[str, ...],
    reason: str,
    intermittent: bool,
    expires: datetime | None,
    out: Path | None,
    config_path: Path | None,
) -> None:
    """Adopt findings of the last run into the known list."""
    if bool(ids) + everything + bool(checks or sections) != 1:
        raise CrawlError("Say which findings to accept in one way: by their ids, --all, or --check and --section.")
    config = config_from(config_path)
    if not (out := out or last_output(config.folder)):
        raise CrawlError("There is no report to take the findings from: run the crawl, or name its folder with --out.")
    reported = {finding.id: finding.details or (finding.detail,) for finding in read_report(out).findings}
    as_printed = {visible(finding_id): finding_id for finding_id in reported}
    ids, findings = tuple(as_printed.get(each, each) for each in ids) or choose(reported, checks, sections), []
    for finding_id in ids:
        if finding_id not in reported or finding_id.count(":") < 3:
            raise CrawlError(plain(f"The run in {out} has no finding '{finding_id}'; {suggest(finding_id, reported)}"))
        persona, section, mode, check = finding_id.split(":", 3)
        findings += [Finding(persona, section, mode, check, detail) for detail in reported[finding_id]]
    kind = "intermittent" if intermittent else "known"
    added = accept(config.engineering, findings, reason, date.today(), kind=kind, expires=expires and expires.date())
    for finding_id in dict.fromkeys(ids):
        click.echo(plain(f"Accepted {finding_id}" if finding_id in added else f"Already tolerated: {finding_id}"))
    by_check = ", ".join(f"{n} {check}" for check, n in Counter(one.split(":")[3] for one in added).most_common())
    summary = f"Added {counted(len(added), 'finding')} to {config.engineering / KNOWN}: {by_check}."
    click.echo(plain(summary if added else "There was nothing new to accept."))
