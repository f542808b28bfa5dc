"""The `featurecrawl` command."""

from FeatureCrawl.cli.group import main

__all__ = ["main"]
