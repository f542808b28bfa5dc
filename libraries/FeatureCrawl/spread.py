"""The public name of the pre-run modifier for pabot."""

from FeatureCrawl.robot.spread import Spread

__all__ = ["Spread"]
