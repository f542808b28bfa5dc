"""What the application says. Subclass `Adapter` and name the class in `app.adapter`."""

from FeatureCrawl.adapters.base import Adapter, KnownRecord, MenuEntry, Minted, Request
from FeatureCrawl.adapters.load import load_adapter

__all__ = ["Adapter", "KnownRecord", "MenuEntry", "Minted", "Request", "load_adapter"]
