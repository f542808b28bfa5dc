"""What a press costs: beside a page visit, and beside a plain Playwright script that reloads before each press."""

import json
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from FeatureCrawl.browser.executable import find_browser

from bench.measure import Measured, measure
from bench.site import paths, serve


def crawl(url: str, reach: str, folder: Path) -> tuple[Measured, int]:
    """The run, and how many controls it pressed."""
    config = f'[app]\nurl = "{url}"\n[personas.visitor]\nunrestricted = true\n[walk]\nrecords_per_route = 1\n'
    (folder / "featurecrawl.toml").write_text(config, encoding="utf-8")
    measured = measure([sys.executable, "-m", "FeatureCrawl", "run", "--reach", reach], folder)
    if measured.code:
        raise SystemExit(f"The crawl was not green:\n{measured.said}")
    report = json.loads((folder / "crawl_report.json").read_text(encoding="utf-8"))
    return measured, report["coverage"]["controls"]["done"]


def main(pages: int) -> None:
    batteries = Path(str(files("BrowserBatteries"))) / "bin"
    script = [
        batteries / "node",
        Path(__file__).with_name("reloading.js"),
        batteries / "wrapper/node_modules/playwright-core",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        with serve(2, controls=True) as url:
            start, _ = crawl(url, "menu", folder := Path(scratch))
        with serve(pages, controls=True) as url:
            (menu, _), (deep, presses) = crawl(url, "menu", folder), crawl(url, "controls", folder)
            plain = measure([*script, str(find_browser()), *(url + path for path in paths(pages))], folder)
    visit, press = (menu.seconds - start.seconds) / (pages - 2), (deep.seconds - menu.seconds) / presses
    print(f"A page visit: {visit * 1000:.0f} ms. A press: {press * 1000:.0f} ms, or {press / visit:.2f} of a visit.")
    for name, one, count in (("FeatureCrawl", deep, presses), ("Reloading script", plain, int(plain.said))):
        print(f"{name:18}{count:6} states{one.seconds:8.1f} s{count / one.seconds:7.1f} a second{one.peak:7.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]))
