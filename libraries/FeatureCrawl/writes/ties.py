"""The rows that tie a persona to the application: their account, its memberships, and the roles that those name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from FeatureCrawl.access.routes import kinds_in
from FeatureCrawl.environment.database.engine import Link
from FeatureCrawl.environment.database.rows import Rows
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.database import Change
from FeatureCrawl.writes.cells import text_of

Values = dict[str, str]
_MOST_ROWS = 30
_STEPS_DOWN = 2


@dataclass
class Ties:
    """`own` holds, by table, the account and the rows that lead to it. `granting` holds the rows that those name."""

    username: str
    links: list[Link]
    keys: Mapping[str, tuple[str, ...]]
    own: dict[str, list[Values]] = field(default_factory=lambda: defaultdict(list))
    granting: dict[str, list[Values]] = field(default_factory=lambda: defaultdict(list))
    accounts: dict[str, list[Values]] = field(default_factory=lambda: defaultdict(list))

    def is_touched_by(self, change: Change) -> bool:
        """A row that names a role counts if it holds no prose: it may be one of that role's grants."""
        row = as_texts(change.before or change.after or {})
        key = self.keys.get(change.table) or tuple(row)
        tied = (*self.own.get(change.table, ()), *self.granting.get(change.table, ()))
        if any(all(other.get(column) == row.get(column) for column in key) for other in tied):
            return True
        if self.username.casefold() in map(str.casefold, row.values()) or self._names(change.table, row, self.accounts):
            return True
        has_prose = any(" " in value and not value[:4].isdecimal() for value in row.values())
        return not has_prose and self._names(change.table, row, self.granting)

    def _names(self, table: str, row: Values, among: Mapping[str, list[Values]]) -> bool:
        return any(
            [row.get(column) for column in link.columns] == [other[column] for column in link.targets]
            for link in self.links
            if link.child == table
            for other in among.get(link.parent, ())
        )


def ties_of(username: str, snapshot: Snapshot) -> Ties:
    rows = snapshot.rows
    with snapshot.database.door(steady=True, reading=True):
        links = _links(rows)
        ties = Ties(username, links, {name: table.key for name, table in rows.tables.items()})
        found = [(name, row) for name, held in rows.holding(username).items() for row in held[:_MOST_ROWS]]
        level = [(name, dict(zip(rows.table(name).columns, row, strict=True))) for name, row in found]
        for name, row in level:
            ties.accounts[name].append(as_texts(row))
        own = list(level)
        for _ in range(_STEPS_DOWN):
            own += (level := [pair for name, row in level for pair in _below(rows, links, name, row)])
        for name, row in own:
            ties.own[name].append(as_texts(row))
            for link in (link for link in links if link.child == name):
                named = {
                    target: text_of(row[column]) for column, target in zip(link.columns, link.targets, strict=True)
                }
                ties.granting[link.parent] += [named] if all(named.values()) else []
    return ties


def tables_of_users(everyones: Collection[Ties]) -> list[str]:
    """Those that hold each persona's username in just one row."""
    tables = {table for ties in everyones for table in ties.accounts}
    return sorted(table for table in tables if all(len(ties.accounts.get(table, ())) == 1 for ties in everyones))


def as_texts(row: Mapping[str, object]) -> Values:
    return {column: text_of(value) for column, value in row.items()}


def _below(rows: Rows, links: list[Link], name: str, row: dict[str, object]) -> Iterator[tuple[str, dict[str, object]]]:
    for link in (link for link in links if link.parent == name):
        where = {column: row[target] for column, target in zip(link.columns, link.targets, strict=True)}
        for child in rows.read(link.child, where, _MOST_ROWS) if None not in where.values() else ():
            yield link.child, dict(zip(rows.table(link.child).columns, child, strict=True))


def _links(rows: Rows) -> list[Link]:
    """Foreign keys and, where a schema declares none, columns such as `user_id` that are named after a table."""
    links = list(rows.links)
    declared = {(link.child, link.columns) for link in links}
    parents = {kinds_in(name): table for name, table in rows.tables.items() if len(table.key) == 1}
    for table in rows.tables.values():
        for column in (column for column in table.columns if column.endswith(("_id", "Id"))):
            parent = parents.get(kinds_in(column))
            fits = parent and table.types.get(column) == parent.types.get(parent.key[0])
            if parent and fits and (table.name, (column,)) not in declared:
                links.append(Link(table.name, (column,), parent.name, parent.key, enforced=False))
    return links
