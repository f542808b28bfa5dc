"""A finding as a short Robot test, to paste into a suite."""

import re
import shlex
from collections.abc import Iterator

from FeatureCrawl.checks.registry import Needs, check_named
from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.model.entries import About, Finding, Page, RobotTest
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.text import visible
from FeatureCrawl.model.urls import address
from FeatureCrawl.reports.reproduce import needs_a_whole_run, only, work_of
from FeatureCrawl.reports.wording import headline

_SECTION = "    ${section}"
_PROBES = ("Probe Forbidden Pages", "Probe Foreign Records", "Check Project Filter", "Replay API Reads")
_WRITING = ("forms", "writes")
_BY_SETTING = {
    "components.selector": "Check Components",
    "inspector.panel": "Check Inspector",
    "tools.selector": "Check Tools",
}
_SPECIAL = re.compile(r"[\\=]|[$@&%](?=\{)|^[#*|. ]|(?<= ) ")


def robot_test(finding: Finding, about: About, page: Page | None, test: RobotTest | None) -> str:
    """`page` is the walk's entry for the finding's page, and `test` the one that found it.

    Empty for a journey, which is a test already, for an audit, and for a place with a key in its name.
    """
    work = work_of(finding)
    if about.audit or work.startswith("journey:") or needs_a_whole_run(finding):
        return ""
    if MASK in work or (finding.mode != "oracle" and MASK in finding.mode + finding.url):
        return ""
    variables = {
        "CONFIG": "" if about.config == FILE_NAME else about.config,
        "URL": about.url if about.given_url else "",
        "REACH": about.reach,
    }
    phase = test.work.partition(" ")[0] if test else ""
    of_one_section = not test or test.name == visible(f"{finding.persona}: {work}")
    if phase in _WRITING or (finding.mode == "oracle" and not of_one_section):
        variables |= {"PERSONA": finding.persona, "ONLY": only(finding)}
        body = list(_phases(writes=phase in _WRITING))
    elif steps := list(_steps(finding, about, page)):
        body = [_cell(headline([finding])), *(f"    {step}" for step in steps)]
    else:
        return ""
    options = [word for name, value in variables.items() if value for word in ("-v", f"{name}:{value}")]
    lines = [f"# {shlex.join(['robot', *options, 'finding.robot'])}", "*** Settings ***", "Library    FeatureCrawl", ""]
    return "\n".join([*lines, "*** Test Cases ***", *body]) + "\n"


def _phases(writes: bool) -> Iterator[str]:
    """What one persona must not do is learned from what the others do, so these tests plan their own work."""
    yield from ("Open The Pages", "    Plan The Walk    Open List Of")
    yield from ("Try What Is Forbidden", "    Plan The Oracle    Try Section")
    if writes:
        yield from ("Use The Forms", "    Plan The Forms", "Try The Writes", "    Plan The Forbidden Writes")
    yield from ("", "*** Keywords ***", "Try Section", f"    [Arguments]{_SECTION}")
    yield from (f"    {keyword}{_SECTION}" for keyword in _PROBES)


def _steps(finding: Finding, about: About, page: Page | None) -> Iterator[str]:
    """None for a check that only the user's own keyword, or the reading of the menu, makes."""
    check, (mode, _, presses) = check_named(finding.check), finding.mode.partition(">")
    whose = f"{_cell(finding.persona)}    {_cell(work_of(finding))}"
    if not check or (mode == "menu" and not presses):
        return
    if mode == "oracle":
        yield f"${{section}}=    Pick Forbidden Section    {whose}"
        yield from (keyword + _SECTION for keyword in _PROBES)
        return
    outside = mode == "area" and address(finding.url) != finding.section
    linked = (
        f"    address={_cell(address(finding.url))}" if outside or (mode == "area" and about.reach != "menu") else ""
    )
    yield f"${{section}}=    Pick Section    {whose}{linked}"
    if presses:
        yield from (f"# {visible(' '.join(step.split()))}" for step in finding.steps)
        yield f"Use Controls Of{_SECTION}    only={_cell(presses)}"
        return
    checks = [_BY_SETTING.get(check.setting, "Check Page Health")]
    if check.needs is Needs.ACCESS and mode == "edit":
        checks.append("Check Components")  # It opens the pickers, where a canary may be.
    yield f"Open List Of{_SECTION}"
    if page and page.url == finding.url:
        yield from ["Open First Record"] * (mode == "edit") + checks
        return
    # It may be on any record, or on another address of the route.
    yield from (*checks, "${opened}=    Open First Record", "WHILE    $opened")
    yield from (f"    {step}" for step in (*checks, "${opened}=    Open Next Record"))
    yield "END"
    yield from [f"Use Controls Of{_SECTION}"] * (about.reach != "menu")


def _cell(text: str) -> str:
    """Robot reads it back as this very text, and evaluates nothing in it."""
    escaped = _SPECIAL.sub(r"\\\g<0>", text)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in escaped)
