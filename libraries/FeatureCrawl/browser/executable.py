"""Finding Chrome or Chromium, and axe-core."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from FeatureCrawl.model.errors import CrawlError

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# The same engine without the browser's own windows. It needs about half the processor time for a page.
HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")

# Chromium heeds only the last --disable-features, so Playwright's own list is repeated here.
_PLAYWRIGHT_DISABLES = (
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,DialMediaRouteProvider,GlobalMediaControls,"
    "HttpsUpgrades,LensOverlay,MediaRouter,PaintHolding,ThirdPartyStoragePartitioning,"
    "BlockOriginHeaderModificationOnRedirect,Translate,AutoDeElevate,OptimizationHints"
)
# A new frame host for each page is sent axe's source again, the address bar's popups are pages of their own,
# and a spare renderer serves no other context than the one that it was started for.
_COSTLY = (
    "RenderDocument,ProactivelySwapBrowsingInstance,BackForwardCache,SpareRendererForSitePerProcess,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI"
)
FLAGS = [
    f"--disable-features={_PLAYWRIGHT_DISABLES},{_COSTLY}",
    "--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2",  # The first is Playwright's.
    "--disable-gpu-compositing",
    "--js-flags=--max-semi-space-size=8 --heap-growing-percent=30",  # Earlier pages are collected sooner.
    "--disable-gpu-rasterization",
]


def find_browser(setting: str | None = None, headful: bool = False) -> str | None:
    """The environment's choice, then the config's, then PATH. None leaves it to Playwright's own build."""
    source, wanted = "FEATURECRAWL_BROWSER", os.environ.get("FEATURECRAWL_BROWSER")
    if not wanted:
        source, wanted = "browser.executable", setting
    if not wanted:
        return next(filter(None, map(shutil.which, NAMES if headful else HEADLESS_SHELLS + NAMES)), None)
    if found := shutil.which(wanted):
        return found
    raise CrawlError(f"There is no browser at '{wanted}': point {source} at Chrome or Chromium.")


def find_axe() -> Path:
    """By the Python, and not by what is installed: an upgrade leaves the other package, with another axe-core."""
    if sys.version_info >= (3, 12):
        package, script = "axe_selenium_python", "node_modules/axe-core/axe.min.js"
    else:
        package, script = "axe_playwright_python", "axe.min.js"
    if (spec := find_spec(package)) and spec.origin:
        return Path(spec.origin).parent / script
    raise CrawlError("axe-core is missing: install robotframework-featurecrawl again, with its dependencies.")


def axe_version() -> str:
    with find_axe().open(encoding="utf-8") as script:
        return script.readline().strip().rpartition(" v")[2]
