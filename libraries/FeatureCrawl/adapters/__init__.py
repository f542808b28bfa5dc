"""What the application says. Subclass `Adapter` and name the class in `app.adapter`."""

from FeatureCrawl.adapters.base import Adapter, KnownRecord, MenuEntry, Minted
from FeatureCrawl.adapters.load import load_adapter
from FeatureCrawl.model.database import SuiteDatabase
from FeatureCrawl.model.observation import Request

__all__ = ["Adapter", "KnownRecord", "MenuEntry", "Minted", "Request", "SuiteDatabase", "load_adapter"]
