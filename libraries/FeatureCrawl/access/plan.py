"""What the oracle tries, by persona and section. It needs only the menus and the grants."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from FeatureCrawl.adapters.base import KnownRecord
from FeatureCrawl.discovery.menu import Section
from FeatureCrawl.discovery.more_pages import sections_of
from FeatureCrawl.model.entries import ANONYMOUS, Fact, TargetKind
from FeatureCrawl.model.urls import as_name, family, identity, matches, origin, section_names
from FeatureCrawl.robot.parts import Worker
from FeatureCrawl.robot.selection import Selection
from FeatureCrawl.verdict.ratchet import Ratchet

TOOL_LINKS = "tools@link"


@dataclass(frozen=True)
class Target:
    """An address to try. `owners` may serve as its control, the widest first."""

    url: str
    check: str
    kind: TargetKind
    owners: tuple[str, ...]
    source: Literal["inferred", "declared", "banked"]
    banked: bool = False


@dataclass
class OracleItem:
    """`shared` is a list that the subject has too, with those who may see more in it."""

    subject: str
    section: str
    url: str = ""
    title: str = ""
    targets: dict[str, Target] = field(default_factory=dict)
    shared: tuple[str, ...] = ()
    records: list[KnownRecord] = field(default_factory=list)


def subjects_of(worker: Worker) -> list[str]:
    restricted = [name for name, persona in worker.personas.items() if not persona.unrestricted]
    anyone_logs_in = any(persona.logs_in for persona in worker.personas.values())
    return restricted + ([ANONYMOUS] if anyone_logs_in and ANONYMOUS not in restricted else [])


def plan_oracle(worker: Worker, selection: Selection, ratchet: Ratchet | None) -> dict[str, OracleItem]:
    """The work, by the name of its test."""
    if len(worker.personas) > 1:
        logged_out = [name for name, persona in worker.personas.items() if not persona.logs_in]
        worker.record.add(Fact("oracle subjects"), Fact("logged-out personas", ",".join(logged_out)))
        if logged_out and len(worker.personas) - len(logged_out) == 1:
            worker.record.add(Fact("rights differ"))
    plan = {}
    for subject in filter(selection.wants_persona, subjects_of(worker)):
        items = _Planner(worker, subject).items(ratchet)
        wanted = [item for item in items if selection.wants(subject, item.section, item.url, item.title)]
        plan.update({f"{subject}: {item.section}": item for item in wanted[: worker.options.max or None]})
    return plan


def known_sections(worker: Worker, ratchet: Ratchet | None) -> Iterator[tuple[str, str, str]]:
    """All that `--only` may name, as (name, address, title). The cheap ones come first."""
    home = worker.url(worker.config.app.home)
    yield section_names([home])[0], home, ""
    for persona in worker.personas:
        yield from ((one.name, one.url, one.title) for one in sections_of(worker, persona))
    for subject in subjects_of(worker):
        yield from ((item.section, item.url, item.title) for item in _Planner(worker, subject).items(ratchet))


class _Planner:
    def __init__(self, worker: Worker, subject: str) -> None:
        self._worker, self._subject = worker, subject
        self._persona = worker.persona(subject)
        others = [name for name, persona in worker.personas.items() if name != subject and persona.logs_in]
        self._others = sorted(others, key=lambda name: not worker.personas[name].unrestricted)
        self._items: dict[str, OracleItem] = {}
        self._sections: dict[str, Section] = {}
        self._holders: dict[str, list[str]] = {}
        for other in self._others:
            for section in sections_of(worker, other):
                if not section.steps:
                    self._sections.setdefault(identity(section.url), section)
                    self._holders.setdefault(identity(section.url), []).append(other)

    def items(self, ratchet: Ratchet | None) -> list[OracleItem]:
        self._declared()
        self._inferred()
        for refusal in ratchet.refusals if ratchet else ():
            if refusal.persona == self._subject:
                url = origin(self._worker.site.base) + refusal.address
                self._bank(
                    self._item(refusal.section, url),
                    Target(url, refusal.check, refusal.kind, self._owners(url), "banked", True),
                )
        return list(self._items.values())

    def _declared(self) -> None:
        worker, subject, grants = self._worker, self._subject, self._worker.grants
        by_name = {section.name: section.url for section in self._sections.values()}
        by_name |= {name: worker.url(entry.url) for name, entry in grants.sections.items()}
        denied = [name for name, level in grants.levels(subject).items() if level == 0]
        for name in denied:
            if url := by_name.get(name) or (worker.url(name) if name.startswith("/") else ""):
                self._add(name, url, "no_grant", "section", "declared")
            elif worker.options.audit:
                worker.recorder.skipped(worker.site.base, f"'{name}' is not probed: it is in no audited persona's menu")
            else:
                worker.recorder.problem(
                    f"The section '{name}' is denied to '{subject}', but is in nobody's menu: mend its name."
                )
        for url in map(worker.url, self._persona.refused):
            known = self._sections.get(identity(url))
            name = grants.names.get(identity(url)) or (known.name if known else section_names([url])[0])
            self._add(name, url, "no_grant", "section", "declared")
        for record in grants.records(subject):
            name = as_name(record.section)
            self._item(name, by_name.get(name, "")).records.append(record)
            if not record.own:
                self._add(name, worker.url(record.url), "other_project_record", "record", "declared")
        granted = grants.tools(subject) if self._persona.logs_in else set()
        for tool, link in grants.tool_links.items() if granted is not None else ():
            if link and granted is not None and tool not in granted:
                self._add(TOOL_LINKS, worker.url(link), f"tool_deeplink:{as_name(tool)}", "tool", "declared")

    def _inferred(self) -> None:
        worker = self._worker
        own = sections_of(worker, self._subject) if self._subject in worker.personas else []
        own_pages = {identity(section.url) for section in own if not section.steps}
        own_families = {family(section.url) for section in own}
        levels = worker.grants.levels(self._subject)
        exempt = [*worker.config.app.public, *self._persona.allowed]
        for key, section in self._sections.items():
            if key in own_pages:
                if not section.beyond:
                    self._item(section.name, section.url, section.title).shared = self._widest(self._holders[key])
            elif section.beyond and (not self._persona.logs_in or family(section.url) in own_families):
                continue
            elif not matches(exempt, section.url, worker.site.base) and not levels.get(section.name):
                self._add(section.name, section.url, "no_grant", "section", "inferred")
        if self._persona.logs_in and any(levels != worker.grants.levels(other) for other in self._others if levels):
            worker.record.add(Fact("rights differ"))

    def _widest(self, holders: Iterable[str]) -> tuple[str, ...]:
        holders = list(holders)
        return tuple(holders[:1] if self._worker.personas[holders[0]].unrestricted else holders)

    def _owners(self, url: str) -> tuple[str, ...]:
        """Those who have it in their menu, or else all who are not declared to be refused it."""
        worker = self._worker
        entitled = [
            name
            for name in self._others
            if identity(url) not in {identity(worker.url(one)) for one in worker.personas[name].refused}
        ]
        return tuple([name for name in self._holders.get(identity(url), ()) if name in entitled] or entitled)

    def _item(self, section: str, url: str, title: str = "") -> OracleItem:
        known = self._sections.get(identity(url))
        return self._items.setdefault(
            section, OracleItem(self._subject, section, url, title or (known.title if known else ""))
        )

    def _add(
        self, section: str, url: str, check: str, kind: TargetKind, source: Literal["inferred", "declared"]
    ) -> None:
        owners = tuple(name for name in self._owners(url) if self._is_granted(name, section, check))
        self._item(section, url).targets.setdefault(identity(url), Target(url, check, kind, owners, source))

    def _is_granted(self, persona: str, section: str, check: str) -> bool:
        """False only where the grants say no."""
        if section != TOOL_LINKS:
            return self._worker.grants.levels(persona).get(section) != 0
        tools = self._worker.grants.tools(persona)
        return tools is None or check.partition(":")[2] in map(as_name, tools)

    @staticmethod
    def _bank(item: OracleItem, target: Target) -> None:
        planned = item.targets.get(identity(target.url))
        item.targets[identity(target.url)] = replace(planned, banked=True) if planned else target
