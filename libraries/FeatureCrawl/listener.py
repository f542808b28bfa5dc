"""The listener's public name."""

from FeatureCrawl.robot.listener import Listener

__all__ = ["Listener"]
