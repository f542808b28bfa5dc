"""Writing what a worker sees into the run record, with no secret in it, and remembering it for the current test."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from FeatureCrawl.model.coverage import Countable
from FeatureCrawl.model.entries import (
    Access,
    Blocked,
    Checked,
    Entry,
    Finding,
    ForAPerson,
    Ignored,
    Outcome,
    Page,
    PageId,
    Picture,
    Posture,
    Problem,
    SavedRequest,
    Skipped,
    TargetKind,
    Unchecked,
)
from FeatureCrawl.model.observation import Fault, Stopped
from FeatureCrawl.model.proof import AxeResult, Element, Proof
from FeatureCrawl.model.redaction import redact, redact_url
from FeatureCrawl.store.masking import masked
from FeatureCrawl.store.record import Record
from FeatureCrawl.verdict.causes import cause_of, without_page_text

FILES = "crawl_files"
LEFT_OUT = "left out of a private report"
MOST_PICTURES_OF_A_RULE = 20
_OF_AN_ADDRESS = ("load", "bounced", "dead_link", "request_failed")

Handles = int | tuple[int, ...] | None
Camera = Callable[[Path, Handles], str]
"""Saves a picture of a page with an element outlined. Gives the address that it shows, or "" if it could not."""


@dataclass
class TestFindings:
    """What the current test has found. If it `looked` at nothing, `left_out` may say why."""

    findings: dict[str, Finding] = field(default_factory=dict)
    posture: dict[str, Posture] = field(default_factory=dict)
    problem: str = ""
    looked: bool = False
    left_out: str = ""


class Recorder:
    """With `private`, no screenshot and no text of a page is kept. The record masks whatever it is given."""

    def __init__(self, record: Record, out: Path, private: bool) -> None:
        self.record, self._out, self._private = record, out, private
        self.test = TestFindings()
        self.unlogged: list[Finding | Posture] = []
        self._pictured: Counter[str] = Counter()

    @property
    def private(self) -> bool:
        return self._private

    def text(self, said: str) -> str:
        """Text that came from the application, as it may be kept."""
        return LEFT_OUT if self._private and said else redact(said).encode(errors="replace").decode()

    def url(self, url: str) -> str:
        return redact_url(url).encode(errors="replace").decode()

    def add(self, *entries: Entry, replace: bool = False) -> None:
        self.record.add(*entries, replace=replace)

    def problem(self, reason: str, fatal: bool = False, camera: Camera | None = None) -> None:
        """The run is incomplete."""
        self.test.problem = self.test.problem or redact(reason)
        self.record.add(Problem(redact(reason), fatal, self._screenshot(camera, reason, None) if camera else ""))

    def page(self, place: PageId, url: str, title: str, seconds: float, status: int = 0) -> None:
        self.test.looked = True
        title = "" if self._private else self.text(title)
        self.record.add(Page(*_parts(place), self.url(url), title, round(seconds, 2), status))

    def forget_page(self, place: PageId) -> None:
        self.record.remove(Page(*_parts(place), ""))

    def checked(self, place: PageId, checks: Iterable[str]) -> None:
        ran = [Checked(*_parts(place), check) for check in checks]
        self.test.looked |= bool(ran)
        self.record.add(*ran)

    def unchecked(
        self, reason: str, persona: str = "", section: str = "", mode: str = "", check: str = "", setting: str = ""
    ) -> None:
        self.record.add(Unchecked(redact(reason), persona, section, mode, check, setting))

    def faults(
        self,
        page: PageId,
        faults: Iterable[Fault],
        url: str,
        camera: Camera | None = None,
        origin: str = "",
        steps: Iterable[str] = (),
    ) -> None:
        """Record findings, and count those with an excuse as noise. With a `camera`, each gets a screenshot."""
        steps = tuple(steps)
        for fault in self._without_noise(page, faults):
            finding = self._finding(page, fault, url, origin, steps)
            if finding.key in self.test.findings:
                continue
            if camera:
                name = f"{finding.id} {finding.url} {finding.steps} {fault.handle}"
                finding = replace(finding, screenshot=self._screenshot(camera, name, fault.handle))
            self.test.findings[finding.key] = finding
            self.unlogged.append(finding)
            self.record.add(finding)

    def _finding(self, page: PageId, fault: Fault, url: str, origin: str, steps: tuple[str, ...]) -> Finding:
        finding = Finding(
            *_parts(page),
            fault.check,
            fault.detail,
            self.url(url),
            self.text(fault.evidence),
            origin=origin if origin != page.section else "",
            steps=tuple(map(self.text, steps)),
            proof=self._proof(fault.proof),
            offered_on=self.url(fault.offered_on),
            question=fault.question,
            failed_url=self.url(fault.url) if fault.check in _OF_AN_ADDRESS and fault.url != url else "",
        )
        finding = masked(finding)
        cause = self.url(cause_of(finding))
        if self._private:
            cause = without_page_text(cause)
        return replace(finding, detail=self.text(fault.detail), cause=cause)

    def posture(
        self,
        page: PageId,
        faults: Iterable[Fault],
        url: str,
        camera: Camera | None = None,
        steps: Sequence[str] = (),
        linked: bool = False,
    ) -> None:
        said = tuple(map(self.text, steps))
        for fault in self._without_noise(page, faults):
            broken = Posture(*_parts(page), fault.check, self.text(fault.detail), self.url(url), self._axe(fault))
            broken = masked(replace(broken, steps=said, deep=linked or bool(steps)))
            if broken.key not in self.test.posture:
                broken = replace(broken, screenshot=self._marked_picture(camera, fault) if camera else "")
                self.test.posture[broken.key] = broken
                self.unlogged.append(broken)
                self.record.add(broken)

    def for_a_person(self, page: PageId, doubts: Iterable[Fault], url: str) -> None:
        for doubt in (doubt for doubt in doubts if not doubt.excuse):
            self.add(ForAPerson(*_parts(page), doubt.check, self.text(doubt.detail), self.url(url), self._axe(doubt)))

    def _axe(self, fault: Fault) -> AxeResult:
        axe = fault.axe or AxeResult()
        elements = (Element(*map(self.text, (part.selector, part.html, part.fix))) for part in axe.elements)
        return replace(axe, elements=() if self._private else tuple(elements))

    def _marked_picture(self, camera: Camera, fault: Fault) -> str:
        """Pages on which the same elements break a rule share one picture."""
        if self._private or not fault.axe:
            return ""
        name = f"{fault.check} {fault.axe.elements}"
        if not self.file(name, "jpg")[0].exists():
            self._pictured[fault.check] += 1
            if self._pictured[fault.check] > MOST_PICTURES_OF_A_RULE:
                return ""
        return self._screenshot(camera, name, fault.handle)

    def _proof(self, proof: Proof | None) -> Proof | None:
        return proof and replace(proof, url=self.url(proof.url), passage=self.text(proof.passage))

    def _without_noise(self, page: PageId, faults: Iterable[Fault]) -> list[Fault]:
        faults = list(faults)
        noise = (fault for fault in faults if fault.excuse)
        self.add(*(Ignored(*_parts(page), fault.check, self.url(fault.url), fault.excuse) for fault in noise))
        return [fault for fault in faults if not fault.excuse]

    def access(
        self,
        page: PageId,
        check: str,
        kind: TargetKind,
        url: str,
        name: str,
        outcome: Outcome,
        detail: str,
        proof: Proof | None = None,
        requests: tuple[SavedRequest, ...] = (),
    ) -> None:
        """Several calls to one address share an entry, and a refusal of one must not hide that another was served."""
        probe = Access(
            page.persona,
            page.section,
            check,
            kind,
            self.url(url),
            self.url(name),
            outcome,
            self.text(detail),
            self._proof(proof),
            requests,
        )
        self.add(probe, replace=outcome != "refused")
        self.checked(page, [check])

    def add_countables(self, *entries: Countable, replace_reason: bool = False) -> None:
        """Count things toward the run's coverage. A private run keeps no label."""

        def kept(countable: Countable) -> Countable:
            labelled = self._private and countable.kind in ("controls", "forms")
            name = _digest(countable.name)[:8] if labelled else self.url(countable.name)
            return replace(countable, name=name, url=self.url(countable.url))

        if replace_reason:
            self.record.remove(*map(kept, entries))
        self.record.add_least(*map(kept, entries))

    def skipped(self, url: str, reason: str, label: str = "") -> None:
        named = f"'{self.text(label)}': " if label and not self._private else ""
        self.test.left_out = self.test.left_out or named + redact(reason)
        self.record.add(Skipped(self.url(url), named + redact(reason)))

    def stopped(self, requests: Iterable[Stopped]) -> None:
        for stop in requests:
            self.record.add(Blocked(stop.request.method, self.url(stop.request.url), redact_url(stop.rule)))

    def file(self, name: str, suffix: str) -> tuple[Path, str]:
        """Where to keep a file for this name, and that path as the reports link to it."""
        relative = f"{FILES}/{_digest(name)[:16]}.{suffix}"
        (self._out / FILES).mkdir(exist_ok=True)
        return self._out / relative, relative

    def _screenshot(self, camera: Camera, name: str, handle: Handles) -> str:
        if self._private:
            return ""
        path, relative = self.file(name, "jpg")
        if path.exists():
            return relative
        if not (shown := camera(path, handle)):
            return ""
        self.record.add(Picture(relative, self.url(shown)))
        return relative


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()


def _parts(place: PageId) -> tuple[str, str, str]:
    return place.persona, place.section, place.mode
