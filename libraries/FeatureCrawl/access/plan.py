"""What the oracle tries, by persona and section: a pure function of the menus, the grants and the bank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from FeatureCrawl.adapters.base import KnownRecord
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.entries import TargetKind
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.place import Section, Step
from FeatureCrawl.model.urls import as_name, family, identity, origin, section_names
from FeatureCrawl.verdict.files import Refusal

TOOL_LINKS = "tools@link"
Source = Literal["inferred", "declared", "banked"]


@dataclass(frozen=True)
class Target:
    """An address to try. `owners` may serve as its control, the widest first."""

    url: str
    check: str
    kind: TargetKind
    owners: tuple[str, ...]
    source: Source
    banked: bool = False
    steps: tuple[Step, ...] = ()
    """The clicks that lead from `url` to a page with no address. Only the reads behind it can be tried."""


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


@dataclass(frozen=True)
class Offered:
    """What a persona has: the sections of its walk, and its grants. `tools` is None where nothing says."""

    persona: Persona
    sections: Sequence[Section] = ()
    levels: Mapping[str, int] = field(default_factory=dict)
    tools: set[str] | None = None
    records: Sequence[KnownRecord] = ()


@dataclass(frozen=True)
class Application:
    """`sections` and `tool_links` are the addresses that the adapter and the config know, by name."""

    site: Site
    public: Sequence[str] = ()
    sections: Mapping[str, str] = field(default_factory=dict)
    tool_links: Mapping[str, str] = field(default_factory=dict)


class Plan:
    """One subject's `items`, by section. `unknown` holds the denied sections whose address nothing gives.

    `left` holds the pages of others that are not tried, each with the reason.
    """

    def __init__(
        self, subject: str, offered: Mapping[str, Offered], app: Application, banked: Iterable[Refusal] = ()
    ) -> None:
        self._subject, self._offered, self._app, self._own = subject, offered, app, offered[subject]
        others = [name for name, one in offered.items() if name != subject and one.persona.logs_in]
        self._others = sorted(others, key=lambda name: not offered[name].persona.unrestricted)
        self.items: dict[str, OracleItem] = {}
        self.unknown: list[str] = []
        self.left: dict[str, str] = {}
        self.rights_differ = self._own.persona.logs_in and any(
            self._own.levels and self._own.levels != offered[other].levels for other in others
        )
        self._sections: dict[str, Section] = {}
        self._holders: dict[str, list[str]] = {}
        for other in self._others:
            for section in (one for one in offered[other].sections if not one.steps):
                self._sections.setdefault(identity(section.url), section)
                self._holders.setdefault(identity(section.url), []).append(other)
        self._declared()
        self._inferred()
        self._behind_clicks()
        for refusal in (one for one in banked if one.persona == subject and one.kind != "route"):
            url = origin(app.site.base) + refusal.address
            targets = self._item(refusal.section, url).targets
            planned = targets.get(identity(url)) or Target(
                url, refusal.check, refusal.kind, self._owners(url), "banked"
            )
            targets[identity(url)] = replace(planned, banked=True)

    def _declared(self) -> None:
        site = self._app.site
        named = {name: site.url(url) for name, url in self._app.sections.items()}
        by_name = {section.name: section.url for section in self._sections.values()} | named
        names = {identity(url): name for name, url in named.items()}
        for name in (name for name, level in self._own.levels.items() if level == 0):
            if url := by_name.get(name) or (site.url(name) if name.startswith("/") else ""):
                self._add(name, url, "no_grant", "section", "declared")
            else:
                self.unknown.append(name)
        for url in map(site.url, self._own.persona.refused):
            known = self._sections.get(identity(url))
            name = names.get(identity(url)) or (known.name if known else section_names([url])[0])
            self._add(name, url, "no_grant", "section", "declared")
        for record in self._own.records:
            name = as_name(record.section)
            self._item(name, by_name.get(name, "")).records.append(record)
            if not record.own:
                self._add(name, site.url(record.url), "other_project_record", "record", "declared")
        granted = self._own.tools if self._own.persona.logs_in else set()
        for tool, link in self._app.tool_links.items():
            if link and granted is not None and tool not in granted:
                self._add(TOOL_LINKS, site.url(link), f"tool_deeplink:{as_name(tool)}", "tool", "declared")

    def _inferred(self) -> None:
        own_pages = {identity(section.url) for section in self._own.sections if not section.steps}
        own_families = {family(section.url) for section in self._own.sections}
        exempt = [*self._app.public, *self._own.persona.allowed]
        for key, section in self._sections.items():
            if key in own_pages:
                if section.in_menu:
                    holders = self._holders[key]
                    widest = holders[:1] if self._offered[holders[0]].persona.unrestricted else holders
                    self._item(section.name, section.url, section.title).shared = tuple(widest)
            elif self._app.site.matches(exempt, section.url) or self._own.levels.get(section.name):
                continue
            elif not section.in_menu and not self._own.persona.logs_in:
                self.left[section.url] = "a page beyond the menu is tried as a visitor only at the reach 'controls'"
            elif not section.in_menu and family(section.url) in own_families:
                self.left[section.url] = "they have a page of this route; its others are tried at the reach 'controls'"
            else:
                self._add(section.name, section.url, "no_grant", "section", "inferred")

    def _behind_clicks(self) -> None:
        own = {section.name for section in self._own.sections}
        for other in self._others:
            for section in self._offered[other].sections:
                if section.steps and section.name not in own and not self._own.levels.get(section.name):
                    target = Target(section.url, "api_read", "api", (other,), "inferred", steps=section.steps)
                    self._item(section.name, section.url, section.title).targets.setdefault(section.name, target)

    def _owners(self, url: str) -> tuple[str, ...]:
        """Those who have it in their menu, or else all who are not declared to be refused it."""
        entitled = [
            name
            for name in self._others
            if identity(url) not in {identity(self._app.site.url(one)) for one in self._offered[name].persona.refused}
        ]
        return tuple([name for name in self._holders.get(identity(url), ()) if name in entitled] or entitled)

    def _item(self, section: str, url: str, title: str = "") -> OracleItem:
        title = title or self._sections.get(identity(url), Section(url)).title
        return self.items.setdefault(section, OracleItem(self._subject, section, url, title))

    def _add(self, section: str, url: str, check: str, kind: TargetKind, source: Source) -> None:
        owners = tuple(name for name in self._owners(url) if _is_granted(self._offered[name], section, check))
        self._item(section, url).targets.setdefault(identity(url), Target(url, check, kind, owners, source))


def _is_granted(offered: Offered, section: str, check: str) -> bool:
    """False only where the grants say no."""
    if section != TOOL_LINKS:
        return offered.levels.get(section) != 0
    return offered.tools is None or check.partition(":")[2] in map(as_name, offered.tools)
