"""Accessibility, keyboard, narrow screens and the console."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from FeatureCrawl.checks.api import NETWORK_ERROR, echoes
from FeatureCrawl.checks.blocked import blocked_calls
from FeatureCrawl.checks.registry import CheckedPage, Needs, check
from FeatureCrawl.model.observation import Fault, Observation
from FeatureCrawl.model.proof import AxeResult, Element

IMPACTS = ("minor", "moderate", "serious", "critical")
_posture = partial(check, needs=Needs.POSTURE)


@_posture("a11y", means="The page breaks an accessibility rule.", advice="Mend each element as its entry says.")
def a11y(page: CheckedPage) -> Iterator[Fault]:
    return map(_axe_fault, page.seen.posture["violations"])


def for_a_person(seen: Observation) -> Iterator[Fault]:
    """The rules that axe could not decide, such as the contrast of text on a picture."""
    return map(_axe_fault, seen.posture["incomplete"])


def _axe_fault(found: dict[str, Any]) -> Fault:
    elements = tuple(Element(one["selector"], one["html"], one["fix"]) for one in found["elements"])
    return Fault(
        f"a11y:{found['rule']}",
        f"{found['help']}: {found['count']} element(s), first {elements[0].selector}",
        handle=tuple(one["handle"] for one in found["elements"]),
        axe=AxeResult(found["help"], found["helpUrl"], elements),
    )


@_posture("keyboard", means="The Tab key reaches nothing.", advice="Use real links and buttons, and let Tab through.")
def keyboard(page: CheckedPage) -> Iterator[str]:
    if not page.seen.posture["keyboard"]:
        yield "15 presses of Tab never leave the body"


@_posture("phone_overflow", means="The page is wider than a phone.", advice="Let the widest element wrap or scroll.")
def phone_overflow(page: CheckedPage) -> Iterator[str]:
    if wide := next((phone for phone in page.seen.posture["phones"] if phone["overflow"]), None):
        cause = f", because of {wide['element']}" if wide["element"] else ""
        yield f"{wide['overflow']} px wide on a screen of {wide['width']} px{cause}"


@_posture("phone_navigation", means="The menu cannot be reached on a phone.", advice="Show it, or a button for it.")
def phone_navigation(page: CheckedPage) -> Iterator[str]:
    if lost := next((phone for phone in page.seen.posture["phones"] if phone["menuLost"]), None):
        yield f"at {lost['width']} px there is neither a menu nor a usable toggle"


@_posture("console_error", means="The page logs an error.", advice="Mend what the message reports.")
def console_error(page: CheckedPage) -> Iterator[Fault]:
    """Those that neither a health check nor the write guard accounts for."""
    seen, site = page.seen, page.site
    accounted = {exchange.request.url for exchange in seen.exchanges if exchange.status >= 400}
    accounted |= {failure.url for failure in seen.failures if failure.kind not in ("image", "font")}
    accounted |= {stopped.request.url for stopped in seen.stopped}
    for entry in () if blocked_calls(seen, site) else seen.console:
        foreign = entry.url.startswith("http") and not site.owns(entry.url)
        echo = entry.url in accounted or any(url in entry.message for url in accounted)
        noise = "favicon" in entry.url or "ResizeObserver loop" in entry.message or NETWORK_ERROR.search(entry.message)
        if not (foreign or echo or noise or echoes(entry.message, seen.exchanges)):
            yield Fault("console_error", entry.message.replace(site.origins[0], "")[:300], entry.url)
