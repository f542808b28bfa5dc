"""FeatureCrawl uses a multi-user web application as its users do, and gives a verdict."""

from typing import Any

from FeatureCrawl.model import __version__ as __version__


def __getattr__(name: str) -> Any:
    # The library class loads on demand, so that the pure packages can be imported without Robot Framework.
    if name == "FeatureCrawl":
        from FeatureCrawl.robot.library import FeatureCrawl

        return FeatureCrawl
    raise AttributeError(name)
