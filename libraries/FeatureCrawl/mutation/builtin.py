"""`--builtin`: a generic fault for each health and posture check, and a canary, in the user's own pages."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

import cssselect

from FeatureCrawl.config import Config, Options
from FeatureCrawl.model.entries import Page
from FeatureCrawl.model.urls import absolute
from FeatureCrawl.mutation.outcomes import Judgement, already_there, judge_mutant
from FeatureCrawl.mutation.report import Report
from FeatureCrawl.mutation.runs import Ran, Runs

SECTIONS_TRIED = 6
_WALK = ("--include", "walk", "--include", "verdict")


@dataclass(frozen=True)
class Planted:
    """`shows` tells its finding from the page's own. `mend` is said if it survives."""

    name: str
    check: str
    shows: str = ""
    mend: str = ""


# Each row shares a page, since none of its faults can mask another. A failed request excuses the errors beside it.
ROWS = (
    (
        Planted("api", "api:*", mend="signals.api_error sees no error in status 500 with {ok: false, error: {code}}"),
        Planted("http", "http:500"),
        Planted("request_failed", "request_failed", "planted"),
        Planted("leak", "leak", mend="no persona has a canary; set never_sees"),
        Planted("a11y", "a11y:input-image-alt"),
        Planted("keyboard", "keyboard"),
        Planted("phone_overflow", "phone_overflow", mend="posture.widths holds no narrow screen"),
    ),
    (
        Planted("js_error", "js_error", "planted"),
        Planted("console_error", "console_error", "planted"),
        Planted("error_panel", "error_panel", "planted", "nothing says what an error is; set signals.error_panel"),
        Planted("phone_navigation", "phone_navigation", mend="no menu was found; set walk.menu and posture.widths"),
    ),
    (Planted("stuck", "stuck"), Planted("broken_text", "broken_text", "Planted")),
    (Planted("error_text", "error_text", "planted"),),
    (Planted("bounced", "bounced", mend="its address reads like another name of the home page"),),
    (Planted("blank", "blank"),),
    (Planted("load", "load"),),
)


class Builtin:
    whole = True

    def __init__(self, config: Config) -> None:
        self._config, self._runs = config, Runs(config)
        personas = config.personas
        self._persona = max(personas, key=lambda name: (bool(personas[name].never_sees), personas[name].logs_in))
        self._settings = {
            "canary": next(iter(personas[self._persona].never_sees), "A planted secret"),
            "selector": (selector := config.signals.error_panel or ".planted-error"),
            "panel": elements_matching(selector),
            "narrow": min(config.posture.widths, default=360),
        }

    def run(self, report: Report) -> None:
        report.planned = sum(map(len, ROWS))
        report.write()
        folder = report.new_folder("baseline")
        options = Options(persona=(self._persona,), max=SECTIONS_TRIED)
        baseline = self._runs.robot(options, _WALK, folder, self._planting({}), self._seconds)
        self._settings["home"] = _address(absolute(baseline.record.about.url, self._config.app.home))
        pages = self._usable_pages(baseline)
        none = f"none of the first {SECTIONS_TRIED} sections of '{self._persona}' is a healthy page other than home"
        report.baseline({"builtin": (why := baseline.seen.trouble or ("" if pages else none))}, folder)
        if why:
            for fault in (fault for row in ROWS for fault in row):
                failed = Judgement("invalid", f"its baseline failed: {why}")
                report.mutant(fault.name, "builtin", fault.check, "builtin", failed, None)
            return
        for first in range(0, len(ROWS), len(pages)):
            self._plant(dict(zip(pages, ROWS[first:], strict=False)), baseline, report)

    @property
    def _seconds(self) -> float:
        return self._config.limits.minutes * 60

    def _usable_pages(self, baseline: Ran) -> list[Page]:
        """Those that load at their own address, and only when they are walked: a login must not land on one."""
        loads = Counter(address for state, address in baseline.journal if state == "loaded")
        faulty = {finding.page_id for finding in baseline.record.findings}
        faulty |= {":".join(sign.id.split(":")[:3]) for sign in baseline.seen.signs if sign.red}
        pages = [
            page
            for page in baseline.record.pages
            if page.mode != "edit" and page.page_id not in faulty and loads[_address(page.url)]
            if _address(page.url) != self._settings["home"]
        ]
        fewest = min((loads[_address(page.url)] for page in pages), default=0)
        debts = Counter(broken.page_id for broken in baseline.record.posture)
        return sorted((one for one in pages if loads[_address(one.url)] == fewest), key=lambda one: debts[one.page_id])

    def _plant(self, rows: dict[Page, tuple[Planted, ...]], baseline: Ran, report: Report) -> None:
        folder = report.new_folder("builtin")
        options = Options(persona=(self._persona,), only=tuple(page.section for page in rows))
        ran = self._runs.robot(options, _WALK, folder, self._planting(rows), self._seconds)
        for page, row in rows.items():
            for fault in row:
                # A page that is empty or never came cannot be told to be a list or an area.
                mode = "*" if len(row) == 1 else page.mode
                catcher = f"{page.persona}:{page.section}:{mode}:{fault.check}"
                if why := already_there(catcher, fault.shows, baseline.seen):
                    judged = Judgement("invalid", why)
                else:
                    judged = judge_mutant(catcher, fault.shows, ran.seen, ran.state_of(fault.name), alone=False)
                report.mutant(fault.name, "builtin", catcher, "builtin", _explained(judged, fault, page, ran), folder)

    def _planting(self, rows: dict[Page, tuple[Planted, ...]]) -> dict[str, Any]:
        pages = {_address(page.url): [fault.name for fault in row] for page, row in rows.items()}
        error = '{"ok": false, "error": {"code": "planted"}, "errors": [{"message": "planted"}]}'
        answers = [
            {"name": "api", "status": 500, "type": "application/json", "body": error},
            {"name": "http", "status": 500, "type": "text/plain", "body": "A planted failure"},
            {"name": "leak", "status": 200, "type": "text/plain", "body": self._settings["canary"]},
        ]
        return {"faults": answers if rows else [], "plant": {**self._settings, "pages": pages}}


def _explained(judged: Judgement, fault: Planted, page: Page, ran: Ran) -> Judgement:
    if judged.outcome == "not_reached" and not ran.state_of(fault.name):
        return replace(judged, detail=f"it could not be planted in {page.section}")
    if judged.outcome != "survived" or "tolerated" in judged.detail:
        return judged
    for ignored in ran.record.ignored:
        if ignored.section == page.section and ignored.check.partition(":")[0] == fault.name:
            return replace(judged, detail=f"it is ignored: {ignored.reason}")
    return replace(judged, detail=fault.mend or judged.detail)


def elements_matching(selector: str) -> list[dict[str, Any]]:
    """Nested elements, the outermost first, whose innermost matches a selector of tags, ids, classes and attributes."""
    try:
        tree: Any = cssselect.parse(selector)[0].parsed_tree
    except (cssselect.SelectorError, IndexError):
        return []
    compounds = []
    while isinstance(tree, cssselect.parser.CombinedSelector):
        compounds.append(tree.subselector)
        tree = tree.selector
    return [_element(compound) for compound in reversed([*compounds, tree])]


def _element(part: Any) -> dict[str, Any]:
    attributes: dict[str, str] = {}
    while not isinstance(part, cssselect.parser.Element):
        if isinstance(part, cssselect.parser.Class):
            attributes["class"] = f"{part.class_name} {attributes.get('class', '')}".strip()
        elif isinstance(part, cssselect.parser.Hash):
            attributes["id"] = part.id
        elif isinstance(part, cssselect.parser.Attrib):
            attributes[part.attrib] = (part.value and part.value.value) or ""
        part = part.selector
    return {"tag": part.element or "div", "attributes": attributes}


def _address(url: str) -> str:
    """Without the origin, since each run's server has another port."""
    parts = urlsplit(url)
    return parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()
