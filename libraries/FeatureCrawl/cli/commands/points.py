"""`featurecrawl points`."""

import json
from datetime import date
from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.reports.console import plain
from FeatureCrawl.reports.json_report import last_output
from FeatureCrawl.store.record import Record, find_record
from FeatureCrawl.verdict.points import CHECKLIST
from FeatureCrawl.verdict.points.review import review


@click.command()
@click.option("--file", type=click.Path(path_type=Path), help=f"The checklist. Default: engineering/{CHECKLIST}.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@click.option("--out", type=click.Path(path_type=Path), help="The run's output folder. Default: the last run's.")
@config_option
def command(file: Path | None, as_json: bool, out: Path | None, config_path: Path | None) -> None:
    """Show each test point's state.

    After a full run, exits 1 if a point has neither evidence nor a reason.
    """
    if out and not find_record(out):
        raise CrawlError(f"{out} holds no run record: name a run's output folder.")
    if config_path or not file:
        config = config_from(config_path)
        file, out = file or config.engineering / CHECKLIST, out or last_output(config.folder)
    run = None
    if out and (path := find_record(out)):
        with Record(path) as record:
            run = record.read()
    reviewed = review(file, run, out, date.today())
    if reviewed.errors:
        raise CrawlError(plain(" ".join(reviewed.errors)))
    if as_json:
        click.echo(json.dumps([each.as_dict() for each in reviewed.states], indent=2))
    else:
        width = max(len(each.point.id) for each in reviewed.states)
        for each in reviewed.states:
            notes = [each.note, f"Shown to fail by {', '.join(each.mutants)}." if each.mutants else ""]
            remark = "".join(f"  [{note}]" for note in notes if note)
            click.echo(plain(f"{each.point.id:{width}}  {each.state:8}  {each.point.text}{remark}"))
    if run and run.about.full and (reasons := reviewed.reasons()):
        click.echo("\n".join(map(plain, reasons)), err=True)
        raise SystemExit(1)
