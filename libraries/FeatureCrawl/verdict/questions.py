"""Questions of access, their answers in the config, and a run as it would be with those answers."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from FeatureCrawl.config import Config
from FeatureCrawl.model.entries import Finding, PageId, Run
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import MASK
from FeatureCrawl.model.urls import address, identity, matches, origin, path_of
from FeatureCrawl.verdict.settings import EVERYONE

Choice = Literal["allowed", "refused"]
_PART = re.compile(r"\{\w+\}")


@dataclass(frozen=True)
class Answer:
    """`value` goes into the list at `key` of the config. It `also_covers` these other addresses of the run."""

    key: tuple[str, ...]
    value: str
    also_covers: tuple[str, ...] = ()


def open_questions(run: Run, config: Config) -> dict[str, list[Finding]]:
    """By route, with one finding for each persona."""
    routes: dict[str, dict[str, Finding]] = defaultdict(dict)
    for finding in run.findings:
        if finding.question and not finding.is_of_a_write and not is_answered(finding, config):
            routes[finding.section].setdefault(finding.persona, finding)
    return {route: list(routes[route].values()) for route in sorted(routes)}


def url_of(question: Finding) -> str:
    return question.proof.url if question.proof else question.url


def _is_allowed(persona: str, url: str, config: Config) -> bool:
    own = config.personas[persona].allowed if persona in config.personas else []
    return matches([*config.app.public, *own], url, config.app.url)


def _is_refused(question: Finding, config: Config) -> bool:
    refused = config.personas[question.persona].refused if question.persona in config.personas else []
    return identity(_without_keys(url_of(question))) in map(identity, refused)


def why_unanswerable(question: Finding) -> str:
    if not question.proof or question.proof.method == "GET":
        return ""
    return (
        f"{question.proof.method} {question.section} cannot be named by its address alone:"
        " mend it, or tolerate it with 'featurecrawl accept'."
    )


def answer_to(question: Finding, choice: Choice, run: Run, config: Config) -> Answer:
    if why := why_unanswerable(question):
        raise CrawlError(why)
    if choice == "allowed":
        return _allowing(question, run, config)
    if MASK in (place := _as_in_config(_without_keys(url_of(question)), run, config)):
        raise CrawlError(f"The address {place} holds a key: add one without to personas.{question.persona}.refused.")
    return Answer(("personas", question.persona, "refused"), place)


def with_answers(run: Run, config: Config) -> Run:
    """Without the questions that are answered as allowed, and the checks that the next run will not make."""
    before = run.settings[0].allowed
    answered = {each for each in run.findings if each.question and _is_allowed(each.persona, url_of(each), config)}
    unchecked = {question.page_id for question in answered}
    for probe in run.access:
        was_allowed = matches([*before[EVERYONE], *before.get(probe.persona, ())], probe.url, config.app.url)
        if not was_allowed and _is_allowed(probe.persona, probe.url, config):
            unchecked.add(PageId(probe.persona, probe.section, "oracle").page_id)
    return replace(
        run,
        findings=tuple(finding for finding in run.findings if finding not in answered),
        checked=tuple(checked for checked in run.checked if checked.page_id not in unchecked),
    )


def is_answered(question: Finding, config: Config) -> bool:
    return _is_allowed(question.persona, url_of(question), config) or _is_refused(question, config)


def _allowing(question: Finding, run: Run, config: Config) -> Answer:
    """A `*` also takes all that lies below it. Where the run knows of such an address, `{id}` takes one part."""
    url, base = url_of(question), config.app.url
    route = _PART.sub("{id}", question.section).replace(MASK, "{id}")
    if not matches([route], url, base):
        route = _without_keys(url).replace(MASK, "{id}")
    route = _as_in_config(origin(url) + address(route), run, config)
    others = [known for known in _addresses(run) if not matches([route], known, base)]
    glob = route.replace("{id}", "*")
    if any(matches([glob], other, base) for other in others):
        glob = route
    also = {
        address(each.url)
        for each in run.access
        if each.persona == question.persona and each.section != question.section and matches([glob], each.url, base)
    }
    persona = config.personas.get(question.persona)
    key = ("personas", question.persona, "allowed") if persona and persona.logs_in else ("app", "public")
    return Answer(key, glob, tuple(sorted(also)))


def _addresses(run: Run) -> set[str]:
    known = (each.url for entries in (run.pages, run.access, run.countables, run.findings) for each in entries)
    return {origin(url) + path_of(url) for url in known if url}


def _as_in_config(url: str, run: Run, config: Config) -> str:
    """An address of another origin, such as the API's, keeps that origin."""
    elsewhere = origin(url) in map(origin, config.app.origins) and origin(url) != origin(run.about.url)
    return origin(url) + address(url) if elsewhere else address(url)


def _without_keys(url: str) -> str:
    return re.sub(r"(?<=[?&;])[^=&;?#]+=\*{3}&?", "", url).rstrip("?&;")
