"""Accessibility, keyboard, narrow screens and the console."""

from typing import Any

from FeatureCrawl.checks.health import NETWORK_ERROR, blocked_calls, echoes
from FeatureCrawl.model.observation import Fault, Observation, Site

CHECKS = ("a11y", "keyboard", "phone_overflow", "phone_navigation", "console_error")
IMPACTS = ("minor", "moderate", "serious", "critical")


def check_posture(measured: dict[str, Any], visit: Observation, site: Site) -> list[Fault]:
    faults = [
        Fault(f"a11y:{found['rule']}", f"{found['help']}: {found['count']} element(s), first {found['element']}")
        for found in measured["violations"]
    ]
    if not measured["keyboard"]:
        faults.append(Fault("keyboard", "15 presses of Tab never leave the body"))
    if wide := next((phone for phone in measured["phones"] if phone["overflow"]), None):
        cause = f", because of {wide['element']}" if wide["element"] else ""
        faults.append(Fault("phone_overflow", f"{wide['overflow']} px wide on a screen of {wide['width']} px{cause}"))
    if lost := next((phone for phone in measured["phones"] if phone["menuLost"]), None):
        faults.append(Fault("phone_navigation", f"at {lost['width']} px there is neither a menu nor a usable toggle"))
    return faults + _console_errors(visit, site)


def _console_errors(visit: Observation, site: Site) -> list[Fault]:
    """Those that neither a health check nor the write guard accounts for."""
    if blocked_calls(visit, site):
        return []
    accounted = {answer.request.url for answer in visit.exchanges if answer.status >= 400}
    accounted |= {failure.url for failure in visit.failures if failure.kind not in ("image", "font")}
    accounted |= {stopped.request.url for stopped in visit.stopped}
    faults = []
    for entry in visit.console:
        stranger = entry.url.startswith("http") and not site.owns(entry.url)
        echo = entry.url in accounted or any(url in entry.message for url in accounted)
        noise = "favicon" in entry.url or "ResizeObserver loop" in entry.message or NETWORK_ERROR.search(entry.message)
        if not (stranger or echo or noise or echoes(entry.message, visit.exchanges)):
            faults.append(Fault("console_error", entry.message.replace(site.origins[0], "")[:300], entry.url))
    return faults
