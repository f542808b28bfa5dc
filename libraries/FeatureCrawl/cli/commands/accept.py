"""`featurecrawl accept`."""

from collections.abc import Collection
from datetime import date, datetime
from pathlib import Path

import click

from FeatureCrawl.cli.last_run import out_option, output_folder
from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.reports.console import plain
from FeatureCrawl.reports.json_report import read_report
from FeatureCrawl.store.masking import masked
from FeatureCrawl.verdict.accept import accept, choose
from FeatureCrawl.verdict.files import KNOWN
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.questions import is_answered


@click.command()
@click.argument("ids", metavar="[CAUSE|ID...]", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every cause of the run.")
@click.option("--check", "checks", metavar="NAME", multiple=True, help="The findings of this check.")
@click.option("--section", "sections", metavar="NAME", multiple=True, help="The findings in this section.")
@click.option("--reason", required=True, help="Why these findings are tolerated.")
@click.option("--intermittent", is_flag=True, help="List them as faults that come and go.")
@click.option("--expires", type=click.DateTime(["%Y-%m-%d"]), help="The last day on which they are tolerated.")
@out_option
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
    """Adopt findings of the last run into the known list.

    A cause gets one entry, which holds wherever it shows. An id gets one for that place alone.
    """
    if bool(ids) + everything + bool(checks or sections) != 1:
        raise CrawlError("Say which findings to accept in one way: by cause or id, --all, or --check and --section.")
    config = config_from(config_path)
    reported = _reported(out := output_folder(out, config), config)
    if ids:
        names = _as_reported(ids, reported, out)
        chosen = [finding for finding in reported if finding.id in names or finding.cause in names]
        causes = {finding.cause for finding in chosen} & names
    else:
        names = set(choose((finding.id for finding in reported), checks, sections))
        chosen = [finding for finding in reported if finding.id in names]
        causes = set() if sections else _whole_causes(reported, names)
    kind = "intermittent" if intermittent else "known"
    last_day = expires.date() if expires else None
    added = accept(config.engineering, chosen, causes, reason, date.today(), kind=kind, expires=last_day)
    accepted = {entry.name for entry in added}
    for name in dict.fromkeys(finding.cause if finding.cause in causes else finding.id for finding in chosen):
        click.echo(plain(f"Accepted {name}" if name in accepted else f"Already tolerated: {name}"))
    covered = {finding.id for finding in chosen if accepted & {finding.id, finding.cause}}
    entries = "1 entry" if len(added) == 1 else f"{len(added):,} entries"
    summary = f"Added {counted(len(covered), 'finding')} to {config.engineering / KNOWN}, in {entries}."
    click.echo(plain(summary if added else "There was nothing new to accept."))


def _reported(out: Path, config: Config) -> list[Finding]:
    """One for each detail, but for answered questions. An older release's report has no causes, and may hold keys."""
    findings = []
    for saved in (saved for saved in read_report(out).findings if saved.id.count(":") >= 3):
        persona, section, mode, check = saved.id.split(":", 3)
        if saved.question and is_answered(Finding(persona, section, mode, check, "", saved.url), config):
            continue
        details = saved.details or (saved.detail,)
        for detail, cause in zip(details, saved.causes or [saved.cause] * len(details), strict=False):
            finding = Finding(persona, section, mode, check, detail, cause=cause)
            findings.append(finding if cause else masked(finding))
    return findings


def _as_reported(given: tuple[str, ...], reported: list[Finding], out: Path) -> set[str]:
    """A name may be given as the console printed it."""
    names = {name for finding in reported for name in (finding.id, finding.cause) if name}
    by_spelling = {plain(name): name for name in names} | {name: name for name in names}
    if unknown := [name for name in given if name not in by_spelling]:
        raise CrawlError(plain(f"The run in {out} has no finding '{unknown[0]}'; {suggest(unknown[0], names)}"))
    return {by_spelling[name] for name in given}


def _whole_causes(reported: list[Finding], ids: Collection[str]) -> set[str]:
    """Those of which every finding is chosen."""
    in_part = {finding.cause for finding in reported if finding.id not in ids}
    return {finding.cause for finding in reported} - in_part - {""}
