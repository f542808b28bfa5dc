"""Writing what a worker sees into the run record, with no secret in it, and remembering it for the current test."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.model.entries import (
    Blocked,
    Checked,
    Finding,
    Ignored,
    Page,
    PageId,
    Posture,
    Problem,
    Skipped,
    Unchecked,
)
from FeatureCrawl.model.observation import Fault, Stopped
from FeatureCrawl.model.redaction import redact, redact_url
from FeatureCrawl.store.record import Record

FILES = "crawl_files"
LEFT_OUT = "left out of a private report"


@dataclass
class TestFindings:
    """What the current test has found."""

    findings: dict[str, Finding] = field(default_factory=dict)
    posture: dict[str, Posture] = field(default_factory=dict)
    problem: str = ""


class Recorder:
    """With `private`, no screenshot and no text of a page is kept."""

    def __init__(self, record: Record, out: Path, private: bool) -> None:
        self.record, self._out, self._private = record, out, private
        self.test = TestFindings()
        self.unlogged: list[Finding | Posture] = []

    def text(self, said: str) -> str:
        """Text that came from the application, as it may be kept."""
        return LEFT_OUT if self._private and said else redact(said).encode(errors="replace").decode()

    def url(self, url: str) -> str:
        return redact_url(url).encode(errors="replace").decode()

    def problem(self, reason: str, fatal: bool = False) -> None:
        """The run is incomplete."""
        self.test.problem = self.test.problem or redact(reason)
        self.record.add(Problem(redact(reason), fatal))

    def page(self, place: PageId, url: str, title: str, seconds: float) -> None:
        title = "" if self._private else self.text(title)
        self.record.add(Page(*_parts(place), self.url(url), title, round(seconds, 2)))

    def forget_page(self, place: PageId) -> None:
        self.record.remove(Page(*_parts(place), ""))

    def checked(self, place: PageId, checks: Iterable[str]) -> None:
        self.record.add(*(Checked(*_parts(place), check) for check in checks))

    def unchecked(
        self, reason: str, persona: str = "", section: str = "", mode: str = "", check: str = "", setting: str = ""
    ) -> None:
        self.record.add(Unchecked(redact(reason), persona, section, mode, check, setting))

    def faults(
        self, place: PageId, faults: Iterable[Fault], url: str, tab: Tab | None = None, origin: str = ""
    ) -> None:
        """Record findings. With a `tab`, each gets a screenshot of it."""
        for fault in faults:
            parts = (*_parts(place), fault.check, self.text(fault.detail), self.url(url))
            if (key := Finding(*parts).key) in self.test.findings:
                continue
            picture = self._screenshot(tab, f"{place.page_id}:{fault.check}", fault.handle) if tab else ""
            finding = Finding(*parts, self.text(fault.evidence), picture, origin if origin != place.section else "")
            self.test.findings[key] = finding
            self.unlogged.append(finding)
            self.record.add(finding)

    def posture(self, place: PageId, faults: Iterable[Fault], url: str) -> None:
        for fault in faults:
            broken = Posture(*_parts(place), fault.check, self.text(fault.detail), self.url(url))
            if self.test.posture.setdefault(broken.key, broken) is broken:
                self.unlogged.append(broken)
                self.record.add(broken)

    def noise(self, place: PageId, noise: Iterable[tuple[Fault, str]]) -> None:
        self.record.add(*(Ignored(*_parts(place), fault.check, self.url(fault.url), why) for fault, why in noise))

    def skipped(self, url: str, reason: str, label: str = "") -> None:
        named = f"'{self.text(label)}': " if label and not self._private else ""
        self.record.add(Skipped(self.url(url), named + redact(reason)))

    def stopped(self, requests: Iterable[Stopped]) -> None:
        for stop in requests:
            self.record.add(Blocked(stop.request.method, self.url(stop.request.url), redact_url(stop.rule)))

    def file(self, name: str, suffix: str) -> tuple[Path, str]:
        """Where to keep a file for this name, and that path as the reports link to it."""
        relative = f"{FILES}/{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:16]}.{suffix}"
        (self._out / FILES).mkdir(exist_ok=True)
        return self._out / relative, relative

    def _screenshot(self, tab: Tab, finding_id: str, handle: int | None) -> str:
        if self._private:
            return ""
        path, relative = self.file(finding_id, "jpg")
        return relative if path.exists() or tab.screenshot(path, handle) else ""


def _parts(place: PageId) -> tuple[str, str, str]:
    return place.persona, place.section, place.mode
