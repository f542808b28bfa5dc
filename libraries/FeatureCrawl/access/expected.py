"""What a persona must be refused: as the config, SQL or the adapter declares it, or as it was saved."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from FeatureCrawl.adapters.base import KnownRecord
from FeatureCrawl.model.entries import SavedRequest, TargetKind
from FeatureCrawl.model.observation import Request, Site
from FeatureCrawl.model.parts import key_of, says_what_is_meant
from FeatureCrawl.model.sight import KEY
from FeatureCrawl.model.urls import as_name, identity, origin, section_names
from FeatureCrawl.verdict.files import Refusal

TOOL_LINKS = "tools@link"


@dataclass(frozen=True)
class Expected:
    """`section`, `check` and `kind` name its finding. One that is `in_refused` stands in the persona's own list."""

    request: Request
    section: str
    check: str
    kind: TargetKind
    declared: bool = False
    saved: bool = False
    in_refused: bool = False


@dataclass(frozen=True)
class Granted:
    """What is said of one persona. `tools` is None where nothing says."""

    refused: Sequence[str] = ()
    levels: Mapping[str, int] = field(default_factory=dict)
    tools: set[str] | None = None
    records: Sequence[KnownRecord] = ()


def expected_of(
    granted: Granted, saved: Iterable[Refusal], site: Site, sections: Mapping[str, str], tool_links: Mapping[str, str]
) -> list[Expected]:
    """`sections` holds the address of each section that a menu or the adapter knows, by its name."""
    found: dict[str, Expected] = {}
    for expected in _declared(granted, site, sections, tool_links):
        found.setdefault(key_of(expected.request), replace(expected, declared=True))
    for refusal in saved:
        for request in requests_of(refusal, site):
            known = found.get(key_of(request)) or Expected(request, refusal.section, refusal.check, refusal.kind)
            found[key_of(request)] = replace(known, saved=True)
    return list(found.values())


def unknown_sections(granted: Granted, sections: Mapping[str, str]) -> list[str]:
    """Those that are denied, and whose address nothing gives."""
    return [name for name, level in granted.levels.items() if not level and name not in sections and name[0] != "/"]


def requests_of(refusal: Refusal, site: Site) -> list[Request]:
    """A route that was saved without its requests has one only if no part of it is variable."""
    saved = refusal.requests
    if not saved and refusal.address.startswith("/") and not (refusal.kind == "route" and "{" in refusal.address):
        saved = (SavedRequest(refusal.address),)
    return [request_of(request, site) for request in saved]


def request_of(saved: SavedRequest, site: Site) -> Request:
    url = origin(site.base) + saved.address if saved.address.startswith("/") else saved.address
    return Request(saved.method, url, saved.body, dict(saved.headers))


def as_saved(request: Request, site: Site) -> SavedRequest:
    """The same on every port."""
    headers = {
        name: value
        for name, value in request.headers.items()
        if value == KEY or says_what_is_meant(name, value) or name in ("accept", "content-type", "x-requested-with")
    }
    return SavedRequest(request.url.removeprefix(site.origins[0]) or "/", request.method, request.body, headers)


def fits(saved_route: str, route: str, url: str) -> bool:
    """Whether a request is of a saved route, which may have been named before more was known of its records."""
    pattern = re.escape(saved_route).replace(re.escape("{id}"), "[^/?&#]+")
    return re.match(rf"{re.escape(saved_route)}(?:$|[@?&])", route) is not None or bool(
        re.fullmatch(rf"{pattern}(?:[?&].*)?", as_name(identity(url)))
    )


def _declared(
    granted: Granted, site: Site, sections: Mapping[str, str], tool_links: Mapping[str, str]
) -> Iterator[Expected]:
    names = {identity(url): name for name, url in sections.items()}
    for url in map(site.url, granted.refused):
        name = names.get(identity(url)) or section_names([url])[0]
        yield Expected(Request("GET", url), name, "no_grant", "section", in_refused=True)
    for name, level in granted.levels.items():
        if not level and (url := sections.get(name) or (site.url(name) if name.startswith("/") else "")):
            yield Expected(Request("GET", url), name, "no_grant", "section")
    for record in (record for record in granted.records if not record.own):
        yield Expected(Request("GET", site.url(record.url)), as_name(record.section), "other_project_record", "record")
    for tool, link in tool_links.items():
        if link and granted.tools is not None and tool not in granted.tools:
            yield Expected(Request("GET", site.url(link)), TOOL_LINKS, f"tool_deeplink:{as_name(tool)}", "tool")
