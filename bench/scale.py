"""The demo grown to about 800 pages, to a tenth of that, and narrowed to one section."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.measure import measure

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "FeatureCrawl"]
RUNS = {"one section": (12, "--persona", "editor", "--only", "maps"), "a tenth": (17,), "grown": (142,)}


def main() -> None:
    print(f"{'':12}{'pages':>6}{'seconds':>9}{'peak MB':>9}{'last MB':>9}{'output.xml MB':>15}  verdict")
    for name, (sections, *options) in RUNS.items():
        with tempfile.TemporaryDirectory() as scratch:
            out = ROOT / "results" / "bench" / name.replace(" ", "-")
            env = {
                **os.environ,
                "CRAWL_DATABASE_URL": f"sqlite:///{scratch}/archive.sqlite",
                "ARCHIVE_SECTIONS": str(sections),
            }
            subprocess.run([*COMMAND, "db", "setup"], cwd=ROOT, env=env, check=True, stdout=subprocess.DEVNULL)
            run = measure([*COMMAND, "run", "--out", out, *map(str, options)], ROOT, env)
            report = json.loads((out / "crawl_report.json").read_text(encoding="utf-8"))
            late, size = (
                max(run.megabytes[-len(run.megabytes) // 2 :], default=0),
                (out / "output.xml").stat().st_size / 1e6,
            )
            print(
                f"{name:12}{report['pagesVisited']:6}{run.seconds:9.1f}{run.peak:9.0f}{late:9.0f}"
                f"{size:15.1f}  {report['verdict']}"
            )


if __name__ == "__main__":
    main()
