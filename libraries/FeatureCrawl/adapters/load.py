"""Importing the adapter that the config names."""

import importlib
import sys
from pathlib import Path

from FeatureCrawl.adapters.base import Adapter
from FeatureCrawl.config import Config
from FeatureCrawl.model.database import SuiteDatabase
from FeatureCrawl.model.errors import CrawlError


def load_adapter(config: Config, database: SuiteDatabase | None) -> Adapter:
    if not (spec := config.app.adapter):
        return Adapter(config, database)
    module, _, class_name = spec.rpartition(":")
    if not module:
        raise CrawlError(f"app.adapter '{spec}' names no class: write it as file.py:Class or package.module:Class.")
    folder = config.folder
    if module.endswith(".py"):
        folder, module = (config.folder / module).parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        adapter = getattr(importlib.import_module(module), class_name)(config, database)
    except CrawlError:
        raise
    except Exception as error:
        raise CrawlError(f"Cannot load the adapter '{spec}' ({type(error).__name__}: {error}): mend it.") from error
    if not isinstance(adapter, Adapter):
        raise CrawlError(f"The adapter '{spec}' must be a subclass of FeatureCrawl.adapters.Adapter.")
    return adapter
