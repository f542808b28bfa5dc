"""Putting the leader together from a worker's parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from FeatureCrawl.access.budget import Budget
from FeatureCrawl.access.cells import Cells
from FeatureCrawl.access.expected import TOOL_LINKS, Granted
from FeatureCrawl.access.exploration import Exploration
from FeatureCrawl.access.judge import Subject
from FeatureCrawl.access.keys import Keys
from FeatureCrawl.access.routes import Routes
from FeatureCrawl.access.table import Row, Table
from FeatureCrawl.access.views import Views
from FeatureCrawl.discovery.menu import Menu
from FeatureCrawl.listed import ListedRoute, routes_of_lines
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.urls import identity, section_names
from FeatureCrawl.plan.declared import Declared
from FeatureCrawl.plan.leader import Leader
from FeatureCrawl.plan.looks import Looks
from FeatureCrawl.plan.memory import Memory, SavedTable
from FeatureCrawl.plan.presses import Presses
from FeatureCrawl.plan.probes import Asked, Probes
from FeatureCrawl.plan.recall import Recall
from FeatureCrawl.plan.scope import Scope
from FeatureCrawl.plan.visits import Visits
from FeatureCrawl.robot.parts import Parts
from FeatureCrawl.verdict.files import Refusal


@dataclass(frozen=True)
class Kept:
    """`out` is this run's folder, and `earlier` that of `--since` or `--resume`. `settings` are as in a saved table."""

    out: Path
    earlier: Path | None
    settings: str
    refusals: Sequence[Refusal]


def leader_of(
    parts: Parts, scope: Scope, kept: Kept, after_sending: Callable[[int], None], keeps_state: bool
) -> Leader:
    config, accounts, site, reach = parts.config, parts.accounts, parts.site, parts.browsing.reach
    walked = [name for name in accounts.personas if scope.probes or scope.selection.wants_persona(name)]
    menus = {name: parts.menus.of(name) for name in walked}
    sections = {name: list(parts.sections.of(name)) for name in walked}
    for name, mine in sections.items():
        is_theirs = scope.at and scope.selection.wants_persona(name)
        mine += [scope.at] if scope.at and is_theirs and scope.at.name not in (each.name for each in mine) else []
    subjects = [name for name in accounts.restricted if scope.probes and scope.selection.wants_persona(name)]
    subjects = [name for name in subjects if not (name in menus and menus[name].is_broken)]
    by_name = parts.section_addresses(walked)
    scope.choose(sections, subjects, named_sections(parts, kept.refusals))
    exploration = _exploration(parts, scope, menus, sections)
    exploration.cells.after_sending = after_sending
    table, routes = exploration.table, exploration.routes
    by_shape = "records_per_route" not in config.walk.model_fields_set
    most = config.limits.like_controls if by_shape else config.walk.records_per_route
    visits = Visits(table, routes, [name for name in table.personas if name in menus], most, by_shape)
    asked = {name: _asked(parts, name, menus.get(name)) for name in subjects}

    def was_checked(persona: str, row: Row) -> bool:
        called = any(offer.persona == persona and not (offer.link or offer.inferred) for offer in row.wanted_by)
        return scope.walks and persona in menus and ((persona, row) in visits.places or called)

    looks = Looks(parts.visitor, parts.checks)
    probes = Probes(exploration, visits, parts.browsing, looks, scope, asked, was_checked, parts.options.audit)
    public = (glob for glob in config.app.public if "*" not in glob and "{id}" not in glob)
    entries = [
        site.url("/"),
        parts.logins.signs.login_page().url or site.base,
        *map(site.url, (config.login.url or "/", *public)),
    ]

    def known_routes() -> list[ListedRoute]:
        of_files = (route for listed in parts.listed_routes.values() for route in listed)
        wanted = reach != "menu" or config.walk.routes
        return [*routes_of_lines(parts.adapter.routes() or (), "the adapter"), *of_files] if wanted else []

    declared = Declared(
        exploration,
        scope,
        asked,
        {name: granted_to(parts, name) for name in subjects},
        kept.refusals,
        by_name,
        parts.grants.tool_links,
        [url for url in dict.fromkeys(entries) if site.owns(url)],
        known_routes,
        [source for source in config.walk.routes if source not in parts.listed_routes],
        config.limits.like_controls,
    )
    earlier = Memory(kept.earlier, site.origins[0]) if kept.earlier else None
    before = earlier.table() if earlier else None
    trusted = earlier if before and before.settings == kept.settings else None
    tried = frozenset[str]().union(*(menu.items for menu in menus.values()))
    return Leader(
        exploration,
        menus,
        sections,
        scope,
        parts.queue,
        parts.browsing,
        Presses(routes, table.personas, tried, presses=reach != "menu"),
        probes,
        declared,
        Recall(exploration, trusted, before, bool(parts.options.resume)),
        parts.recorder,
        Memory(kept.out, site.origins[0]) if keeps_state else None,
        SavedTable(kept.settings, reach),
        parts.check_limits,
    )


def granted_to(parts: Parts, name: str) -> Granted:
    persona, grants = parts.accounts[name], parts.grants
    return Granted(
        persona.refused, grants.levels(name), grants.tools(name) if persona.logs_in else set(), grants.records(name)
    )


def named_sections(parts: Parts, refusals: Sequence[Refusal]) -> list[str]:
    """The sections that may have no page in any menu."""
    declared = (parts.site.url(url) for persona in parts.accounts.personas.values() for url in persona.refused)
    names = [*(section_names([url])[0] for url in (parts.logins.signs.home_url, *declared)), *parts.grants.sections]
    names += [TOOL_LINKS] * bool(parts.grants.tool_links) + ["declared"] * bool(parts.config.forms.requests)
    return [*names, *(refusal.section for refusal in refusals if refusal.kind != "route")]


def _asked(parts: Parts, name: str, menu: Menu | None) -> Asked:
    persona, site = parts.accounts[name], parts.site
    exempt = [*parts.config.app.public, *persona.allowed]
    levels = parts.grants.levels(name)

    def is_exempt(row: Row) -> bool:
        return site.matches(exempt, row.request.url) or (row.is_section and bool(levels.get(row.section)))

    home = menu.home.view.texts.visible if menu else frozenset()
    return Asked(Subject(name, is_exempt, home=home), f"personas.{name}.allowed" if persona.logs_in else "app.public")


def _exploration(parts: Parts, scope: Scope, menus: dict[str, Menu], sections: dict[str, list[Section]]) -> Exploration:
    config, accounts, gate, signs = parts.config, parts.accounts, parts.visitor.rules, parts.logins.signs
    names = dict.fromkeys([*menus, *([ANONYMOUS] if scope.probes and ANONYMOUS in accounts.restricted else [])])
    order = sorted(
        names, key=lambda name: (accounts[name].logs_in, accounts[name].unrestricted, len(sections.get(name, ())))
    )
    table, routes = Table(order, Views()), Routes()
    depth = 0 if scope.stays_near else config.walk.depth if "depth" in config.walk.model_fields_set else None
    budget = Budget(table, routes, gate, config.limits, parts.browsing.reach, signs.is_login_url, depth)
    homes = {identity(url) for menu in menus.values() for url in (menu.home.asked, menu.home.url)}
    cells = Cells(parts.sender, Keys(), gate, config.signals, homes, signs.is_login_url)
    unrestricted = [name for name in order if accounts[name].unrestricted]
    parts.browsing.has_table = scope.probes or parts.browsing.reach != "menu"
    cells.is_off = not parts.browsing.has_table
    return Exploration(table, routes, budget, cells, scope.probes, parts.visitor.forbid, unrestricted)
