"""MySQL fires no trigger for what a foreign key cascades to, so the parent's trigger notes those rows beforehand."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from FeatureCrawl.environment.database.engine import Link, Table
from FeatureCrawl.environment.database.triggers.base import LOG, SEEN, Triggers

if TYPE_CHECKING:
    from FeatureCrawl.environment.database.engine_mysql import MySQL

_MOST_PATHS = 60
_PASSIVE = ("RESTRICT", "NO ACTION")

Path = tuple[Link, ...]
Rules = dict[Link, tuple[str, str]]
"""Each foreign key, with what it does on delete and on update."""


class MySQLTriggers(Triggers):
    counter = "BIGINT AUTO_INCREMENT PRIMARY KEY"
    value = "LONGTEXT CHARACTER SET utf8mb4"

    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        rules = self._rules()
        paths, lost = _cascades(rules)
        acted_on = {link.child for link, rule in rules.items() if set(rule) - set(_PASSIVE)}
        followed = {
            table.name: (number, table)
            for number, table in tables.items()
            if table.name not in lost and (table.key or table.name not in acted_on) and len(table.columns) <= width
        }
        statements = []
        for number, table in tables.items():
            bodies = {f"AFTER {event}": body for event, body in self.after(number, table).items()}
            deleted = [path for path in paths if path[0].parent == table.name and path[-1].child in followed]
            moved = [
                link
                for link, (_, on_update) in rules.items()
                if link.parent == table.name and on_update not in _PASSIVE and link.child in followed
            ]
            before = {
                "BEFORE DELETE": " ".join(self._seen(*followed[path[-1].child], path) for path in deleted),
                "BEFORE UPDATE": " ".join(self._seen_if_moved(*followed[link.child], link) for link in moved),
            }
            statements += self.for_each_row(number, table, bodies | before if table.name in followed else before)
        return statements, [number for number, _ in followed.values()]

    def drop(self) -> list[str]:
        sql = "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()"
        names = [name for (name,) in self.engine.run(sql).rows if name.startswith(f"{LOG}_")]
        return [f"DROP TRIGGER {self.engine.quote(name)}" for name in names]

    def _rules(self) -> Rules:
        links = cast("MySQL", self.engine).named_keys()
        sql = """SELECT table_name, constraint_name, delete_rule, update_rule
                 FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()"""
        return {links[row[:2]]: (row[2], row[3]) for row in self.engine.run(sql).rows if row[:2] in links}

    def _seen(self, number: int, table: Table, path: Path) -> str:
        quote, names = self.engine.quote, ["OLD", *(f"t{place}" for place in range(len(path)))]
        sources = ", ".join(f"{quote(link.child)} AS {name}" for link, name in zip(path, names[1:], strict=True))
        joined = " AND ".join(
            f"{names[place + 1]}.{quote(column)} = {names[place]}.{quote(target)}"
            for place, link in enumerate(path)
            for column, target in zip(link.columns, link.targets, strict=True)
        )
        return self.note(number, table, SEEN, names[-1], f"{sources} WHERE {joined}")

    def _seen_if_moved(self, number: int, table: Table, link: Link) -> str:
        targets = map(self.engine.quote, link.targets)
        same = " AND ".join(f"CAST(OLD.{one} AS BINARY) <=> CAST(NEW.{one} AS BINARY)" for one in targets)
        return f"IF NOT ({same}) THEN {self._seen(number, table, (link,))} END IF;"


def _cascades(rules: Rules) -> tuple[list[Path], set[str]]:
    """Each chain of keys that a deletion runs down, and the tables that a circle or too many chains lead to."""
    below = defaultdict(list)
    for link, (on_delete, _) in rules.items():
        if on_delete not in _PASSIVE:
            below[link.parent].append(link)
    paths: list[Path] = [(link,) for links in below.values() for link in links]
    arrivals: Counter[str] = Counter()
    beyond: list[Link] = []
    for path in paths:
        last = path[-1]
        arrivals[last.child] += 1
        if last in path[:-1] or arrivals[last.child] > _MOST_PATHS:
            beyond.append(last)
        elif rules[last][0] == "CASCADE":
            paths += [(*path, link) for link in below[last.child]]
    for link in beyond:
        if rules[link][0] == "CASCADE":
            beyond += [further for further in below[link.child] if further not in beyond]
    return paths, {link.child for link in beyond}
