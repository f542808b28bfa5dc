"""Links between `crawl_report.html` and `log.html`."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote

from lxml import etree

from FeatureCrawl.model.entries import Finding, RobotTest
from FeatureCrawl.model.text import visible

REPORT = "crawl_report.html"
_LOG_LINK = re.compile(r'<a data-test="(\w+)" href="[^"]*">')


def link_to_finding(finding_id: str) -> str:
    """The part after the report's name. A page quality rule stands for its entry."""
    return f"#findings?id={quote(visible(finding_id), safe=':/', errors='replace')}"


def link_to_detail(finding: Finding) -> str:
    """An id may have several details, each under its own cause."""
    return f"{link_to_finding(finding.id)}&detail={mark_of_detail(finding)}"


def mark_of_detail(finding: Finding) -> str:
    return _mark(finding.id, finding.detail)[:6]


def link_to_test(test: RobotTest) -> str:
    """A worker does not know the id that its test will get when the outputs are merged. Robot's search finds it."""
    if test.id:
        return f"log.html#{test.id}"
    return f"report.html#search?test={quote(re.sub(r'[*?[]', '?', test.name), safe='', errors='replace')}"


def mark_of(test: RobotTest) -> str:
    return _mark(Path(test.source).name, test.name)


def link_to_merged_log(out: Path) -> None:
    """Point the report's links at the tests of the `output.xml` beside it."""
    report, output = out / REPORT, out / "output.xml"
    if not (report.is_file() and output.is_file()):
        return
    ids = {}
    for _, test in etree.iterparse(output, tag="test", recover=True, resolve_entities=False):
        ids[_mark(Path(test.getparent().get("source", "")).name, test.get("name", ""))] = test.get("id")
        test.clear()

    def linked(found: re.Match[str]) -> str:
        return f'<a data-test="{found[1]}" href="log.html#{ids[found[1]]}">' if found[1] in ids else found[0]

    report.write_text(_LOG_LINK.sub(linked, report.read_text(encoding="utf-8")), encoding="utf-8", newline="")


def _mark(file: str, name: str) -> str:
    return hashlib.sha256(f"{file} {name}".encode(errors="replace")).hexdigest()[:12]
