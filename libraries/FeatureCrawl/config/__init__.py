"""What the user says: the config file and a run's options."""

from pathlib import Path

from FeatureCrawl.config.base import read_file
from FeatureCrawl.config.options import Options
from FeatureCrawl.config.schema import Config
from FeatureCrawl.model.errors import CrawlError

__all__ = ["FILE_NAME", "Config", "Options", "find_config", "load_config"]

FILE_NAME = "featurecrawl.toml"


def load_config(path: Path) -> Config:
    config = read_file(path, Config)
    config._path = path.resolve()
    return config


def find_config(*starts: Path) -> Path:
    """The nearest config at or above the first of `starts` that has one."""
    for start in starts:
        for folder in (start.resolve(), *start.resolve().parents):
            if (folder / FILE_NAME).is_file():
                return folder / FILE_NAME
    raise CrawlError(f"There is no {FILE_NAME} in or above {starts[0]}: write one with 'featurecrawl init URL'.")
