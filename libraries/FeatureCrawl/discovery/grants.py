"""What each persona is granted: by the adapter, by SQL in the config, or as the config declares.

Where two of them speak and disagree, the lower level holds, and the disagreement is a finding: a bug in the
application's permission code must not vouch for itself.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from FeatureCrawl.adapters.base import Adapter, KnownRecord, MenuEntry
from FeatureCrawl.config import Config
from FeatureCrawl.config.schema import Persona
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Fault, Site
from FeatureCrawl.model.urls import as_name, identity

if TYPE_CHECKING:
    from FeatureCrawl.environment.database.suite import SuiteDatabase

Levels = Mapping[str, int]


class Grants:
    def __init__(self, config: Config, adapter: Adapter, database: "SuiteDatabase | None", site: Site) -> None:
        self._config, self._adapter, self._database, self._site = config, adapter, database, site
        self._asked: dict[tuple[str, ...], Any] = {}

    @cached_property
    def sections(self) -> dict[str, MenuEntry]:
        """The sections that the adapter knows, by name."""
        return {as_name(entry.name): entry for entry in self._adapter.sections() or () if entry.url}

    @cached_property
    def names(self) -> dict[str, str]:
        """The adapter's name for each page identity."""
        return {identity(self._site.url(entry.url)): name for name, entry in self.sections.items()}

    @cached_property
    def tool_links(self) -> dict[str, str]:
        return {**(self._adapter.tool_links() or {}), **(self._config.tools.links if self._config.tools else {})}

    def levels(self, name: str) -> dict[str, int]:
        return _lowest(self._section_sources(name).values())

    def field_levels(self, name: str, section: str) -> dict[str, int]:
        return _lowest(self._field_sources(name, section).values())

    def tools(self, name: str) -> set[str] | None:
        """The granted tools, or None if nothing says."""
        sources = self._tool_sources(name)
        return set.intersection(*sources.values()) if sources else None

    def records(self, name: str) -> list[KnownRecord]:
        rows = self._rows("records_sql", name, 3) or []
        said = [KnownRecord(str(section), str(url), bool(own)) for section, url, own in rows]
        return [*(self._ask("records", name) or ()), *said]

    def disagreements(self, name: str) -> list[tuple[str, Fault]]:
        """Each section, or `tools`, on which two sources differ."""
        sections = self._section_sources(name)
        found = [(section, f"the section's level is {said}") for section, said in _differences(sections)]
        spoken_of = {*self._persona(name).fields, *(str(row[0]) for row in self._rows("fields_sql", name, 3) or ())}
        for section in sorted(map(as_name, spoken_of)):
            sources = self._field_sources(name, section)
            found += [(section, f"the level of '{field}' is {said}") for field, said in _differences(sources)]
        tools = self._tool_sources(name)
        every = set().union(*tools.values())
        flags = {source: {tool: int(tool in granted) for tool in every} for source, granted in tools.items()}
        found += [("tools", f"the grant of '{tool}' is {said}") for tool, said in _differences(flags)]
        return [(section, Fault("grants_disagree", detail)) for section, detail in found]

    def _section_sources(self, name: str) -> dict[str, Levels]:
        persona = self._persona(name)
        refused = (self.names.get(identity(self._site.url(url))) for url in persona.refused)
        declared = {**dict.fromkeys(filter(None, refused), 0), **persona.sections}
        by_sql = {str(section): int(level) for section, level in self._rows("sections_sql", name, 2) or ()}
        sources = _spoken(self._ask("levels", name), by_sql, declared)
        return {source: {as_name(key): level for key, level in levels.items()} for source, levels in sources.items()}

    def _field_sources(self, name: str, section: str) -> dict[str, Levels]:
        own_name = self.sections[section].name if section in self.sections else section
        rows = self._rows("fields_sql", name, 3) or ()
        by_sql = {str(field): int(level) for of, field, level in rows if as_name(str(of)) == section}
        declared = next((levels for of, levels in self._persona(name).fields.items() if as_name(of) == section), None)
        return _spoken(self._ask("field_levels", name, own_name), by_sql, declared)

    def _tool_sources(self, name: str) -> dict[str, set[str]]:
        rows = self._rows("tools_sql", name, 1)
        by_sql = None if rows is None else [str(tool) for (tool,) in rows]
        return {
            source: set(tools)
            for source, tools in _spoken(self._ask("tools", name), by_sql, self._persona(name).tools).items()
        }

    def _persona(self, name: str) -> Persona:
        return self._config.personas.get(name) or Persona()

    def _ask(self, method: str, name: str, *args: str) -> Any:
        if (key := (method, name, *args)) not in self._asked:
            username = self._persona(name).username
            self._asked[key] = getattr(self._adapter, method)(username, *args) if username else None
        return self._asked[key]

    def _rows(self, setting: str, name: str, columns: int) -> list[tuple[Any, ...]] | None:
        query, username = getattr(self._config.permissions, setting), self._persona(name).username
        if not (query and username and self._database):
            return None
        if (key := (setting, name)) not in self._asked:
            self._asked[key] = [tuple(row.values()) for row in self._database.query(query, {"username": username})]
        rows: list[tuple[Any, ...]] = self._asked[key]
        if rows and len(rows[0]) != columns:
            raise CrawlError(f"permissions.{setting} gives {len(rows[0])} distinct columns: make it give {columns}.")
        return rows


def _spoken(adapter: Any, sql: Any, config: Any) -> dict[str, Any]:
    sources = {"the adapter": adapter, "SQL": sql, "the config": config}
    return {source: said for source, said in sources.items() if said is not None}


def _lowest(sources: Iterable[Levels]) -> dict[str, int]:
    lowest: dict[str, int] = {}
    for levels in sources:
        lowest.update({key: min(level, lowest.get(key, level)) for key, level in levels.items()})
    return lowest


def _differences(sources: Mapping[str, Levels]) -> list[tuple[str, str]]:
    differences = []
    for key in sorted(_lowest(sources.values())):
        said = {source: levels[key] for source, levels in sources.items() if key in levels}
        if len(set(said.values())) > 1:
            differences.append((key, " but ".join(f"{level} by {source}" for source, level in said.items())))
    return differences
