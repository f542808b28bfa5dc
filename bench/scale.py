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


def main(reach: str) -> None:
    for name, (sections, *options) in RUNS.items():
        with tempfile.TemporaryDirectory() as scratch:
            out = ROOT / "results" / "bench" / name.replace(" ", "-")
            env = {
                **os.environ,
                "CRAWL_DATABASE_URL": f"sqlite:///{scratch}/archive.sqlite",
                "ARCHIVE_SECTIONS": str(sections),
            }
            subprocess.run([*COMMAND, "db", "setup"], cwd=ROOT, env=env, check=True, stdout=subprocess.DEVNULL)
            run = measure([*COMMAND, "run", "--out", out, "--reach", reach, *map(str, options)], ROOT, env)
            report = json.loads((out / "crawl_report.json").read_text(encoding="utf-8"))
            routes, forms = (report["coverage"][kind]["done"] for kind in ("routes", "forms"))
            size, peaks = (
                (out / "output.xml").stat().st_size / 1e6,
                " ".join(f"{one:.0f}" for one in run.worker_peaks(4)),
            )
            print(
                f"{name}: {report['verdict']}, {report['pagesVisited']} pages, {routes} routes and {forms} forms in "
                f"{run.seconds:.1f} s. Peak {run.peak:.0f} MB, of a worker in each quarter {peaks}. "
                f"output.xml {size:.1f} MB."
            )


if __name__ == "__main__":
    main(sys.argv[1])
