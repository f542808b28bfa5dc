"""Pure checks: an observation in, faults out. No Robot, browser or database here."""

from FeatureCrawl.checks.registry import CheckedPage, Needs, check
from FeatureCrawl.model.observation import Fault

__all__ = ["CheckedPage", "Fault", "Needs", "check"]
