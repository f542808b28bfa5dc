"""`crawl_report.html`: one file that loads nothing."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from FeatureCrawl.environment.messages import user_folder
from FeatureCrawl.model import __version__
from FeatureCrawl.model.text import visible
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports import links, wording
from FeatureCrawl.reports.diff import Changes
from FeatureCrawl.reports.grid import STATES, access_grid
from FeatureCrawl.reports.pictures import caption, embedded
from FeatureCrawl.reports.report import Report
from FeatureCrawl.reports.reproduce import reproduce
from FeatureCrawl.reports.robot_test import robot_test
from FeatureCrawl.verdict.measures import counted

PAGE = Path(__file__).parent / "page"
_SCRIPTS = ("view.js", "folds.js", "findings.js", "grid.js", "pictures.js")


def html_text(report: Report, out: Path, changes: Changes | None = None) -> str:
    run = report.run
    script = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    templates = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    # Compiling the templates would be most of a short run's reporting.
    templates.bytecode_cache = FileSystemBytecodeCache(str(user_folder()), f"template-{__version__}-%s")
    templates.filters.update(counted=counted, address=address, who=wording.who, relative=lambda at: f"./{quote(at)}")
    templates.filters["shorter_addresses"] = lambda text: re.sub(
        r"\S{120,}", lambda word: wording.shorter(word[0]), text
    )
    templates.filters["family"] = lambda check: check.partition(":")[0]
    templates.globals.update(
        report=report,
        run=run,
        verdict=report.verdict,
        links=links,
        wording=wording,
        pictures=embedded([] if run.about.private else _pictures(report), out),
        shown=set(),
        caption=partial(caption, {picture.file: picture.url for picture in run.pictures}),
        tests=(tests := {found: test for test in run.tests for found in test.found}),
    )
    pages, skipped = {each.page_id: each for each in run.pages}, defaultdict(list)
    for each in run.skipped:
        skipped[each.reason].append(each.url)
    page = templates.get_template("frame.html").render(
        version=__version__,
        changes=changes,
        style=(PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        traces={} if run.about.private else {trace.page_id: trace.file for trace in run.traces},
        reproduce=lambda finding: reproduce(finding, run.about),
        robot_test=lambda finding: robot_test(finding, run.about, pages.get(finding.page_id), tests.get(finding.id)),
        grid=access_grid(run, (each for cause in report.causes for each in cause.places)),
        states=STATES,
        slowest=sorted(run.pages, key=lambda page: -page.seconds)[:10],
        skipped=sorted(skipped.items(), key=lambda group: -len(group[1])),
        ignored=Counter((each.check, each.reason) for each in run.ignored).most_common(),
        server_log=(out / "server.log").is_file(),
    )
    return visible(page)


def _pictures(report: Report) -> list[str]:
    """Each cause and each rule gets one before any gets a second."""
    groups = [[each.screenshot] for each in report.run.problems]
    groups += [[each.finding.screenshot for each in cause.places] for cause in report.causes]
    groups += [[name for page in rule.pages for name in page.screenshots] for rule in report.rules]
    return [name for group in groups for name in group[:1]] + [name for group in groups for name in group[1:]]
