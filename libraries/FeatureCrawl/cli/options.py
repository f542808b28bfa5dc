"""The options that subcommands share."""

from pathlib import Path

import click

from FeatureCrawl.config import Config, find_config, load_config

config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    help="The config file. Default: the nearest featurecrawl.toml.",
)


def config_from(config_path: Path | None) -> Config:
    return load_config(config_path or find_config(Path.cwd()))
