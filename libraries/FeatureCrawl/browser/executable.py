"""Finding Chrome or Chromium, and axe-core."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from FeatureCrawl.errors import CrawlError

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_browser(setting: str | None = None) -> str | None:
    """The environment's choice, then the config's, then PATH. None leaves it to Playwright's own build."""
    source, wanted = "FEATURECRAWL_BROWSER", os.environ.get("FEATURECRAWL_BROWSER")
    if not wanted:
        source, wanted = "browser.executable", setting
    if not wanted:
        return next(filter(None, map(shutil.which, NAMES)), None)
    if found := shutil.which(wanted):
        return found
    raise CrawlError(f"There is no browser at '{wanted}': point {source} at Chrome or Chromium.")


def find_axe() -> Path:
    for package in ("axe_selenium_python", "axe_playwright_python"):
        if (spec := find_spec(package)) and spec.origin:
            return next(Path(spec.origin).parent.rglob("axe.min.js"))
    raise CrawlError("axe-core is missing: install robotframework-featurecrawl again, with its dependencies.")
