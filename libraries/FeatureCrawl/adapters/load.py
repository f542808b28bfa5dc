"""Importing the code that the config names: the adapter, and the password hasher."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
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
    module = _importable(module, config.folder)
    try:
        adapter = getattr(importlib.import_module(module), class_name)(config, database)
    except CrawlError:
        raise
    except Exception as error:
        raise CrawlError(f"Cannot load the adapter '{spec}' ({type(error).__name__}: {error}): mend it.") from error
    if not isinstance(adapter, Adapter):
        raise CrawlError(f"The adapter '{spec}' must be a subclass of FeatureCrawl.adapters.Adapter.")
    return adapter


def load_hasher(spec: str, folder: Path) -> Callable[[str], object]:
    """`spec` is `module:function` or `file.py:function`. Either may be in `folder`."""
    module, colon, function = spec.rpartition(":")
    name = _importable(module, folder) + colon + function
    if not all(part.isidentifier() for part in name.replace(":", ".", 1).split(".")):
        raise CrawlError(f"database.password_hasher '{spec}' names no function: write it as module:function.")
    try:
        hasher: Callable[[str], object] = pkgutil.resolve_name(name)
    except Exception as error:
        raise CrawlError(
            f"Cannot import database.password_hasher '{spec}' ({type(error).__name__}: {error}): mend it."
        ) from error
    if not callable(hasher):
        raise CrawlError(f"database.password_hasher '{spec}' is no function: write it as module:function.")
    return hasher


def _importable(module: str, folder: Path) -> str:
    """The name by which a module, or a `.py` file, in `folder` can now be imported."""
    if module.endswith(".py"):
        folder, module = (folder / module).parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return module
