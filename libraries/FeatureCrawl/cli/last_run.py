"""The run that a command works on: the one that `--out` names, or the last."""

import sqlite3
from pathlib import Path

import click

from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.reports.json_report import last_output
from FeatureCrawl.store.record import FILE_NAME, Record, find_record

out_option = click.option(
    "--out", type=click.Path(path_type=Path), help="The run's output folder. Default: the last run's."
)


def output_folder(out: Path | None, config: Config) -> Path:
    if not (out := out or last_output(config.folder)):
        raise CrawlError("There is no report to take the findings from: run the crawl, or name its folder with --out.")
    return out


def ended_run(out: Path) -> Run:
    if not (path := find_record(out)):
        raise CrawlError(f"{out} holds no {FILE_NAME}: name a run's whole output folder with --out.")
    try:
        with Record(path) as record:
            run = record.read()
    except (sqlite3.Error, ValueError):
        raise CrawlError(f"{path} is damaged: run the crawl again.") from None
    if not run.settings:
        raise CrawlError(f"The run in {out} has not ended, or is of an older release: run the crawl again.")
    return run
