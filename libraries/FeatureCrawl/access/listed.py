"""Filling the routes that `walk.routes` and the adapter list with values that were seen. No value is guessed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from urllib.parse import quote

from FeatureCrawl.access.budget import ends_first
from FeatureCrawl.access.records import Records
from FeatureCrawl.access.routes import Routes, kind_of, kinds_in
from FeatureCrawl.access.table import Offer, Row, Table
from FeatureCrawl.model.observation import Request, Site
from FeatureCrawl.model.parts import parts_of
from FeatureCrawl.model.urls import path_of

PART = re.compile(r"\{([^{}/]*)\}")
_NAMES = ("number", "slug", "username", "login", "name", "key", "id", "uuid")
Values = tuple[str, ...]


@dataclass
class _Step:
    """The listed routes as a tree of segments, in which `{}` stands for any value. `values` fill it up to here."""

    below: dict[str, "_Step"] = field(default_factory=dict)
    values: dict[Values, Row | None] = field(default_factory=dict)
    name: str = ""
    kind: frozenset[str] = frozenset()
    is_first: bool = False


class Listed:
    """`rows` holds the rows that were made of each template."""

    def __init__(self, templates: Sequence[str], site: Site, table: Table, routes: Routes, most: int) -> None:
        self._site, self._table, self._routes, self._most = site, table, routes, most
        self._root = _Step(values={(): None})
        self._last: dict[str, _Step] = {}
        self._ends: dict[str, _Step] = {}
        self._by_kind: dict[str, list[_Step]] = defaultdict(list)
        self._read: set[Row] = set()
        self.rows: dict[str, dict[Values, Row]] = {template: {} for template in templates}
        for template in templates:
            self._add(template)

    def fill(self, records: Records) -> list[Row]:
        """The rows that what is known now allows, and that were not made before."""
        for row in [row for row in self._table.rows.values() if row.offered_to and row not in self._read]:
            self._read.add(row)
            self._learn_address(row.request.url)
        others = (row for rows in records.rows_of.values() for row in rows if row.offered_to and not row.is_variant)
        for record in (*records.listed, *(row for row in others if records.value_of(row)[1])):
            part, value = records.value_of(record)
            for step in (step for word in kind_of(record.request, part) for step in self._by_kind.get(word, ())):
                step.values[(value,)] = step.values.get((value,)) or record
        listing = [(template, values, row) for template, rows in self.rows.items() for values, row in rows.items()]
        for template, values, row in listing:
            if row.is_sent and row not in self._read:
                self._read.add(row)
                self._learn_answer(template, values, row)
        return [row for template in self.rows for row in self._make(template)]

    def _add(self, template: str) -> None:
        step, word, count = self._root, "", 0
        self._last[template] = step
        path, _, query = (
            self._site.url(PART.sub(r"<\1>", template)).replace("%3C", "{").replace("%3E", "}").partition("?")
        )
        for segment in [*filter(None, path_of(path).split("/")), *filter(None, query.split("&"))]:
            step = step.below.setdefault(PART.sub("{}", segment), _Step())
            if found := PART.search(segment):
                count += 1
                self._last[template] = step
                if not step.name:
                    step.name, step.kind, step.is_first = found[1], kinds_in(f"{word} {found[1]}"), count == 1
                    for kind in step.kind if step.is_first else ():
                        self._by_kind[kind].append(step)
            word = segment if not found else ""
        self._ends[template] = step

    def _learn_address(self, url: str) -> None:
        step, values = self._root, list[str]()
        parts = parts_of(Request("GET", url)) if self._site.owns(url) else {}
        for name, value in parts.items():
            written, variable = (value, "{}") if name[0] == "/" else (f"{name[1:]}={value}", f"{name[1:]}={{}}")
            if written in step.below:
                step = step.below[written]
            elif variable in step.below:
                step, values = step.below[variable], [*values, value]
                if step.values is not self._root.values and (len(values) > 1 or self._root.below.get("{}") is not step):
                    step.values.setdefault(tuple(values))
            elif name[0] == "/":
                return

    def _learn_answer(self, template: str, values: Values, row: Row) -> None:
        """`/orders` lists the values of `/orders/{id}`, and any answer may hold addresses."""
        step = self._ends[template].below.get("{}")
        opens = next((other for other in self.rows if step and self._ends[other] is step), "") if step else ""
        for persona in self._table.personas:
            reading = row.reading_of(persona)
            lists = reading.lists if reading and reading.kind == "data" else {}
            for text in (text for items in lists.values() for item in items for text in item.values()):
                if text.startswith(("/", "http")) and "{" not in text:
                    self._learn_address(self._site.url(text))
            shallowest = min((place for place in lists if "*" in place and lists[place]), key=len, default="")
            for item in lists[shallowest] if step and shallowest else ():
                assert step
                by_id = re.search(r"id$|^pk$", step.name, re.I)
                fields = (step.name, *(("id", "uuid", "pk") if by_id else _NAMES))
                if value := next((item[name] for name in fields if name in item), ""):
                    step.values.setdefault((*values, value))
                    if opens:
                        record = self._table.row(self._request(opens, (*values, value)), "listed")
                        self._table.add(Offer(persona, record, row, texts=tuple(item.values()), leads=True))

    def _make(self, template: str) -> Iterator[Row]:
        """Records that differ in who is offered them take turns."""
        step, made = self._last[template], self.rows[template]
        fresh = [values for values in step.values if values not in made and len(values) == len(PART.findall(template))]
        by_owners: dict[frozenset[str], list[Values]] = defaultdict(list)
        for values in fresh:
            record = step.values[values]
            by_owners[frozenset(record.offered_to if record else ())].append(values)
        turns = zip_longest(*map(ends_first, by_owners.values()))
        in_turn = (values for turn in turns for values in turn if values is not None)
        for values in islice(in_turn, max(0, self._most - len(made))):
            row = made[values] = self._table.row(self._request(template, values), "listed")
            self._routes.learn_listed(row.request, values)
            if not row.is_sent and not row.offered_to:
                row.source, row.about = "listed", step.values[values]
                row.section = row.section or (row.about.section if row.about else "")
                yield row

    def _request(self, template: str, values: Values) -> Request:
        remaining = iter(values)
        return Request("GET", self._site.url(PART.sub(lambda _: quote(next(remaining), safe=""), template)))
