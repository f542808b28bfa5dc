"""`featurecrawl merge`."""

from pathlib import Path

import click

from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.model.entries import About
from FeatureCrawl.plan.memory import join_states
from FeatureCrawl.reports.conclude import conclude
from FeatureCrawl.reports.robot_output import read_outputs, write_merged
from FeatureCrawl.reports.shards import join_shards
from FeatureCrawl.store.record import Record


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@config_option
@click.option("--out", type=click.Path(path_type=Path), default="merged", show_default=True, help="The output folder.")
@click.option("--update", is_flag=True, help="If it is green, save it as the least that later runs must do.")
def command(folders: tuple[Path, ...], config_path: Path | None, out: Path, update: bool) -> None:
    """Join the output folders of shards into one verdict and one set of reports."""
    config = config_from(config_path)
    record_path, joined = join_shards(folders, out, update=update)
    with Record(record_path) as record:
        about = record.get(About, About.key) or About()
    join_states(joined, out, whole=set(about.narrowed) <= {"--since"})
    results = read_outputs(joined)
    conclusion = conclude(config, record_path, out)
    write_merged(results, conclusion, out)
    click.echo(conclusion.text, nl=False)
    raise SystemExit(conclusion.verdict.exit_code)
