"""Which routes a persona opens next: those that the last round's pages link to. Pure, and in one order."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import Literal

from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.choice import PICKS_A_LANGUAGE
from FeatureCrawl.discovery.routes import Routes, samples
from FeatureCrawl.model.coverage import Tally
from FeatureCrawl.model.place import Section
from FeatureCrawl.model.survey import Pressable, Survey
from FeatureCrawl.model.urls import identity, origin, path_of

_HIDDEN = "nothing that was pressed shows its link"
_ONE_OF_MANY = "it is one of very many like links, and is cut by limits.like_controls"
# A settings page may have dozens of sub-pages. Hundreds of like links are an index, as of an API's operations.
_MANY_TIMES = 5
_FEW = 3


class Frontier:
    """`pages` holds the identities of the persona's menu."""

    def __init__(
        self, pages: Collection[str], rules: Gate, is_login: Callable[[str], bool], limits: Limits
    ) -> None:
        self._rules, self._is_login, self._limits = rules, is_login, limits
        self._pages, self._routes = pages, Routes(pages)
        self._surveys: list[Survey] = []

    def add(self, surveys: Iterable[Survey]) -> None:
        for survey in surveys:
            self._surveys.append(survey)
            for state in survey.states:
                self._routes.learn(link for link in state.links if self._rules.site.owns(link.url))

    def next_round(self, last: Iterable[Survey]) -> list[Section]:
        """A section for each new route that these surveys link to."""
        taken = {self._routes.name(url) for survey in self._surveys for url in (survey.section.url, *survey.opened)}
        # The menu's pages are sections of their own, also those that a narrowed run leaves out.
        taken |= {self._routes.name(self._rules.site.url(page)) for page in self._pages}
        taken |= self._beyond_a_few()
        links: dict[str, list[Pressable]] = defaultdict(list)
        frames: dict[str, frozenset[str]] = {}
        checked = {url for survey in self._surveys for url in survey.borrowed}
        for survey in last:
            states = (state for state in survey.states if not state.unchanged)
            for link in (link for state in states for link in state.links if not self._why_not(link)):
                if (name := self._routes.name(link.url)) not in taken:
                    links[name].append(link)
                    frames.setdefault(name, survey.section.frame | survey.frame)
        sections = []
        for name, like in islice(links.items(), self._room):
            first, *more = self._samples(sorted(like, key=lambda link: link.url not in checked))
            title = first.label if "{" not in name else ""
            sections.append(
                Section(
                    first.url,
                    (),
                    name,
                    title,
                    False,
                    True,
                    tuple(one.url for one in more),
                    frames[name],
                    first.url in checked,
                )
            )
        return sections

    def tallies(self, persona: str, used: Callable[[Section], bool], why_not_opened: str) -> Iterator[Tally]:
        """Each route that was linked to. It is done if a section that this run `used` has opened it."""
        cut = why_not_opened if self._room else "it is cut by limits.routes"
        failed = {self._routes.name(one.section.url): one.why_not for one in self._surveys if one.why_not}
        failed = dict.fromkeys(self._beyond_a_few(), _ONE_OF_MANY) | failed
        for survey in self._surveys:
            for url in survey.opened + survey.borrowed if used(survey.section) else ():
                yield Tally("routes", persona, self._routes.name(url), "done", url)
            links = {(link.url, link.shown): link for state in survey.states for link in state.links}.values()
            for link in (link for link in links if self._rules.site.owns(link.url) and not self._is_login(link.url)):
                reason = self._why_not(link)
                # That one link to it is hidden says least: another may show.
                state: Literal["found", "left"] = "found" if reason == _HIDDEN else "left"
                name = self._routes.name(link.url)
                yield Tally("routes", persona, name, state, link.url, reason or failed.get(name, cut))

    def _beyond_a_few(self) -> set[str]:
        """Of very many routes that are linked to alike below one parent, all but the first few."""
        siblings: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for link in (link for survey in self._surveys for state in survey.states for link in state.links):
            if (
                link.shown
                and not link.menu
                and identity(link.url) not in self._pages
                and self._rules.site.owns(link.url)
            ):
                name = self._routes.name(link.url)
                siblings[name.rstrip("/").rpartition("/")[0], link.like][name] = None
        many = (names for names in siblings.values() if len(names) > _MANY_TIMES * self._limits.like_controls)
        return {name for names in many for name in islice(names, _FEW, None)}

    @property
    def _room(self) -> int:
        return max(0, self._limits.routes - sum(survey.section.linked for survey in self._surveys))

    def _samples(self, links: list[Pressable]) -> list[Pressable]:
        """A few names in a table may be pages of their own, and are all opened."""
        walk, most = self._rules.walk, self._limits.like_controls
        distinct = list({identity(link.url): link for link in links}.values())
        if "records_per_route" in walk.model_fields_set:
            return distinct[: walk.records_per_route]
        return distinct if self._routes.is_named(links[0].url) and len(distinct) <= most else samples(links, most)

    def _why_not(self, link: Pressable) -> str:
        if link.language:
            return PICKS_A_LANGUAGE
        if origin(link.url) == origin(base := self._rules.site.base) and not f"{path_of(link.url)}/".startswith(
            path_of(base).rstrip("/")
        ):
            return "it leaves the path of app.url"
        return self._rules.why_not(link) or (
            "it is the login page" if self._is_login(link.url) else "" if link.shown else _HIDDEN
        )
