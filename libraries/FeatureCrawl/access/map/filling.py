"""Filling a listed route's parts with values that were seen for the same kind of thing. No value is guessed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote

from FeatureCrawl.access.map.addresses import kinds_in
from FeatureCrawl.access.map.reading import listed_objects, objects
from FeatureCrawl.model.observation import Exchange, Site
from FeatureCrawl.model.urls import identity, path_of

PART = re.compile(r"\{([^{}/]*)\}")
_NAMES = ("slug", "username", "login", "name", "key", "id", "uuid")


def stem_of(template: str) -> str:
    """The template up to its last variable part, whose names are left out."""
    return PART.sub("{}", template[: template.rfind("}") + 1])


def filled(template: str, values: Iterable[str]) -> str:
    remaining = iter(values)
    return PART.sub(lambda _: quote(next(remaining), safe=""), template)


def kind_of_part(template: str) -> set[str]:
    """What a template's one variable part stands for, by its name and by the word before it."""
    before, name, _ = PART.split(template, maxsplit=1)
    return kinds_in(f"{before.rstrip('/=').rpartition('/')[2]} {name}")


@dataclass
class Fillings:
    """`values` holds, for each stem, the values that fill it."""

    site: Site
    templates: list[str]
    values: dict[str, dict[tuple[str, ...], None]] = field(default_factory=lambda: defaultdict(dict))

    def __post_init__(self) -> None:
        self._patterns = {
            stem: re.compile(re.escape(identity(self.site.url(stem))).replace(r"\{\}", "([^/?&]+)") + "(?:$|[/?&.])")
            for stem in map(stem_of, self.templates)
            if stem.strip("/{}")
        }
        self._fixed = {path_of(self.site.url(one)) for one in self.templates if not PART.search(one)}
        self._children: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for template in self.templates:
            for part in PART.finditer(template):
                parent = PART.sub("{}", template[: part.start()]).rstrip("/")
                self._children[parent].add((stem_of(template[: part.end()]), part[1]))

    def learn_address(self, url: str) -> None:
        place = identity(url)
        for stem, pattern in self._patterns.items() if self.site.owns(url) and path_of(url) not in self._fixed else ():
            if (found := pattern.match(place)) and found[0].rstrip("/?&.") not in self._fixed:
                self.values[stem][found.groups()] = None

    def learn_answer(self, template: str, values: tuple[str, ...], answer: Exchange) -> None:
        """`/orders` lists the values of `/orders/{id}`, and any answer may hold addresses."""
        for stem, name in sorted(self._children.get(PART.sub("{}", template).rstrip("/"), ())):
            fields = (name, *(("id", "uuid", "pk") if re.search(r"id$|^pk$", name, re.I) else ("number", *_NAMES)))
            for item in listed_objects(answer):
                if (value := next((item[one] for one in fields if isinstance(item.get(one), str | int)), "")) != "":
                    self.values[stem][(*values, str(value))] = None
        for item in objects(answer.json):
            for value in item.values():
                if isinstance(value, str) and value.startswith(("/", "http")) and "{" not in value:
                    self.learn_address(self.site.url(value))

    def of(self, template: str) -> list[tuple[str, ...]]:
        return list(self.values.get(stem_of(template), ())) if PART.search(template) else [()]
