"""FeatureCrawl uses a multi-user web application as its users do, and gives a verdict."""

from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # The library class loads on demand, so that the pure packages can be imported without Robot Framework.
    if name == "FeatureCrawl":
        from FeatureCrawl.robot.library import FeatureCrawl

        return FeatureCrawl
    raise AttributeError(name)
