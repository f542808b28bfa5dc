"""`featurecrawl accept`."""

from datetime import date, datetime
from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.text import visible
from FeatureCrawl.reports.console import plain
from FeatureCrawl.reports.json_report import last_output, read_report
from FeatureCrawl.verdict.accept import accept


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", required=True, help="Why these findings are tolerated.")
@click.option("--intermittent", is_flag=True, help="List them as faults that come and go.")
@click.option("--expires", type=click.DateTime(["%Y-%m-%d"]), help="The last day on which they are tolerated.")
@click.option("--out", type=click.Path(path_type=Path), help="The run's output folder. Default: the last run's.")
@config_option
def command(
    ids: tuple[str, ...],
    reason: str,
    intermittent: bool,
    expires: datetime | None,
    out: Path | None,
    config_path: Path | None,
) -> None:
    """Adopt findings of the last run into the known list."""
    config = config_from(config_path)
    if not (out := out or last_output(config.folder)):
        raise CrawlError("There is no report to take the findings from: run the crawl, or name its folder with --out.")
    reported = {finding.id: finding.details or (finding.detail,) for finding in read_report(out).findings}
    as_printed = {visible(finding_id): finding_id for finding_id in reported}
    ids, findings = tuple(as_printed.get(each, each) for each in ids), []
    for finding_id in ids:
        if finding_id not in reported or finding_id.count(":") < 3:
            raise CrawlError(plain(f"The run in {out} has no finding '{finding_id}'; {suggest(finding_id, reported)}"))
        persona, section, mode, check = finding_id.split(":", 3)
        findings += [Finding(persona, section, mode, check, detail) for detail in reported[finding_id]]
    kind = "intermittent" if intermittent else "known"
    added = accept(config.engineering, findings, reason, date.today(), kind=kind, expires=expires and expires.date())
    for finding_id in dict.fromkeys(ids):
        click.echo(plain(f"Accepted {finding_id}" if finding_id in added else f"Already tolerated: {finding_id}"))
