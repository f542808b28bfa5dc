"""FeatureCrawl beside pa11y-ci and bare page loads: the same pages, the same browser, whole processes."""

import json
import os
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from statistics import median

from FeatureCrawl.browser.executable import FLAGS, find_axe, find_browser

from bench.measure import Measured, measure
from bench.site import paths, serve

PA11Y = "pa11y-ci@4.1"
TOOLS = Path(__file__).parents[1] / "results" / "bench"
CONCURRENCIES = (4, 8)


def featurecrawl(url: str, pages: int, folder: Path, *options: str) -> Measured:
    persona = '[personas.visitor]\nunrestricted = true\n[signals]\nerror_panel = ".error"\n'
    (folder / "featurecrawl.toml").write_text(f'[app]\nurl = "{url}"\n{persona}', encoding="utf-8")
    measured = measure([sys.executable, "-m", "FeatureCrawl", "run", "--reach", "menu", *options], folder)
    report = folder / "crawl_report.json"
    if measured.code or json.loads(report.read_text(encoding="utf-8"))["pagesVisited"] != pages:
        raise SystemExit(f"FeatureCrawl did not walk {pages} pages green:\n{measured.said}")
    return measured


def pa11y(urls: list[str], browser: str, concurrency: int, folder: Path) -> Measured:
    if not (program := TOOLS / "node_modules" / ".bin" / "pa11y-ci").exists():
        TOOLS.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", TOOLS, PA11Y], check=True)
    flags = ["--disable-background-networking", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    defaults = {
        "runners": ["axe"],
        "concurrency": concurrency,
        "useIncognitoBrowserContext": False,
        "viewport": {"width": 1400, "height": 1000},
        "chromeLaunchConfig": {
            "executablePath": browser,
            "args": flags,
            "headless": "shell" if "shell" in browser else True,
        },
    }
    (folder / "pa11y.json").write_text(json.dumps({"defaults": defaults, "urls": urls}), encoding="utf-8")
    measured = measure([program, "--config", "pa11y.json"], folder)
    if "Failed to run" in measured.said or f"/{len(urls)} URLs passed" not in measured.said:
        raise SystemExit(f"pa11y-ci did not check every page:\n{measured.said[-2000:]}")
    return measured


def bare(urls: list[str], browser: str, folder: Path, axe: Path | str = "") -> Measured:
    batteries = Path(str(files("BrowserBatteries"))) / "bin"
    playwright = batteries / "wrapper" / "node_modules" / "playwright-core"
    launch = json.dumps({"executablePath": browser, "args": FLAGS})
    measured = measure(
        [batteries / "node", Path(__file__).with_name("bare.js"), playwright, launch, axe, *urls], folder
    )
    if measured.code:
        raise SystemExit(f"The bare loads failed:\n{measured.said}")
    return measured


def fixed_cost(browser: str, folder: Path) -> str:
    """The median of five runs of two pages, beside that of a Robot suite which only opens one."""
    with serve(2) as url:
        suite = ["-v", f"BROWSER:{browser}", "-v", f"URL:{url}", str(Path(__file__).with_name("one_page.robot"))]
        runs = [
            (
                featurecrawl(url, 2, folder, "--concurrency", "1"),
                measure([sys.executable, "-m", "robot", *suite], folder),
            )
            for _ in range(5)
        ]
    if failed := next((plain for _, plain in runs if plain.code), None):
        raise SystemExit(f"Robot could not open a page:\n{failed.said}")
    ours, floor = (median(one.seconds for one in column) for column in zip(*runs, strict=True))
    return f"A run of two pages takes {ours:.1f} seconds. Robot and Browser alone take {floor:.1f} to open one."


def main(pages: int) -> None:
    if not (browser := find_browser()):
        raise SystemExit("The benchmark needs Chrome or Chromium on PATH, or in FEATURECRAWL_BROWSER.")
    with serve(pages) as url, tempfile.TemporaryDirectory() as scratch:
        folder, urls = Path(scratch), [url + path for path in paths(pages)]
        floors = {
            "bare page loads": bare(urls, browser, folder),
            "loads and axe alone": bare(urls, browser, folder, find_axe()),
        }
        ours, rivals = [featurecrawl(url, len(urls), folder)], {}
        # A shared machine's speed drifts, so our short run stands before and after each long one.
        for count in CONCURRENCIES:
            rivals[f"pa11y-ci, {count} at a time"] = pa11y(urls, browser, count, folder)
            ours.append(featurecrawl(url, len(urls), folder))
        start_up = fixed_cost(browser, folder)
    ours.sort(key=lambda one: one.seconds)
    rows = floors | {"FeatureCrawl": ours[len(ours) // 2]}
    best = min(one.seconds for one in rivals.values())
    print(f"{len(urls)} pages, {os.cpu_count()} cores")
    print(f"{'':24}{'seconds':>8}{'pages/s':>9}{'x pa11y-ci':>12}{'peak MB':>9}")
    for name, one in (rows | rivals).items():
        print(f"{name:24}{one.seconds:8.1f}{len(urls) / one.seconds:9.2f}{best / one.seconds:12.2f}{one.peak:9.0f}")
    print(f"FeatureCrawl is the median of {', '.join(f'{one.seconds:.1f}' for one in ours)} seconds.")
    print(start_up)


if __name__ == "__main__":
    main(int(sys.argv[1]))
