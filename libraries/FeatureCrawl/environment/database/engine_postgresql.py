"""PostgreSQL, through psycopg."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import psycopg

from FeatureCrawl.environment.database import large_objects
from FeatureCrawl.environment.database.engine import DatabaseError, Engine, Link, Result, Row, Table, quote, translated
from FeatureCrawl.model.database import Params
from FeatureCrawl.model.errors import CrawlError, quoted

_LOCK_KEY = 0x46437277
_PARTS = re.compile(
    r"""\b[eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*" | --[^\n]* | /\*.*?\*/ | (?P<tag>\$\w*\$).*?(?P=tag)
        | :: | (?<![\w\]]):(?P<name>[^\W\d]\w*)""",
    re.VERBOSE | re.DOTALL,
)
_NAMED = """WITH named AS (
    SELECT c.oid, CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text ELSE nspname || '.' || c.relname END AS name
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND nspname !~ '^(pg_|information_schema$)'
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'))
"""
_COLUMNS = """ARRAY(SELECT attname::text FROM unnest({1}) WITH ORDINALITY u (number, place)
                    JOIN pg_attribute ON attrelid = {0} AND attnum = number ORDER BY place)"""


class PostgreSQL(Engine):
    overriding = "OVERRIDING SYSTEM VALUE"

    def __init__(self, url: str, database: str | None = None) -> None:
        with translated(psycopg.Error):
            self._connection = psycopg.connect(url, autocommit=True, connect_timeout=10, dbname=database)
        self.run("SET lock_timeout = '30s'")

    def run(self, sql: str, params: Params | None = None) -> Result:
        text = _PARTS.sub(lambda part: f"%({part['name']})s" if part["name"] else part[0], sql.replace("%", "%%"))
        values = {name: json.dumps(one) if isinstance(one, dict) else one for name, one in (params or {}).items()}
        # A pipeline takes one statement at a time, so "COMMIT; DELETE …" cannot leave its transaction.
        with translated(psycopg.Error):
            with self._connection.pipeline():
                cursor = self._connection.execute(text, values, prepare=False)
            columns = [column.name for column in cursor.description or ()]
            return Result(columns, cursor.fetchall() if columns else [], max(cursor.rowcount, 0))

    def read(self, sql: str, params: Params | None = None) -> Result:
        with translated(psycopg.Error), self._connection.transaction(force_rollback=True):
            self.run("SET TRANSACTION READ ONLY")
            return self.run(sql, params)

    def run_script(self, script: str) -> None:
        with translated(psycopg.Error):
            self._connection.execute(script)

    @contextmanager
    def transaction(self, *, steady: bool = False, reading: bool = False) -> Iterator[None]:
        nested = self._connection.info.transaction_status != psycopg.pq.TransactionStatus.IDLE
        with translated(psycopg.Error), self._connection.transaction():
            if steady and not nested:
                self.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield

    def tables(self) -> list[Table]:
        sql = f"""{_NAMED} SELECT name,
            ARRAY(SELECT attname::text FROM pg_attribute
                  WHERE attrelid = named.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
            {_COLUMNS.format("named.oid", "k.conkey")},
            ARRAY(SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END
                  FROM pg_partition_tree(named.oid) JOIN pg_class c ON c.oid = relid
                  JOIN pg_namespace n ON n.oid = relnamespace WHERE level > 0)
            FROM named LEFT JOIN pg_constraint k ON k.conrelid = named.oid AND k.contype = 'p' ORDER BY name"""
        rows = self.run(sql).rows
        return [
            Table(name, tuple(all_), tuple(key) if set(key) <= set(all_) else (), aliases=tuple(partitions))
            for name, all_, key, partitions in rows
            if all_
        ]

    def foreign_keys(self) -> list[Link]:
        sql = f"""{_NAMED} SELECT child.name, {_COLUMNS.format("child.oid", "k.conkey")},
                                  parent.name, {_COLUMNS.format("parent.oid", "k.confkey")}
            FROM pg_constraint k JOIN named child ON child.oid = k.conrelid
            JOIN named parent ON parent.oid = k.confrelid WHERE k.contype = 'f'"""
        return [Link(row[0], tuple(row[1]), row[2], tuple(row[3])) for row in self.run(sql).rows]

    def close(self) -> None:
        self._connection.close()

    def table_name(self, table: str) -> str:
        return ".".join(map(quote, table.split(".", 1)))

    def stand_ins(self) -> list[Table]:
        return [large_objects.TABLE]

    def replace(self, table: Table, old: Row | None, new: Row | None) -> None:
        large_objects.replace(self, old, new)

    def own_rows(self, table: Table) -> str:
        if table == large_objects.TABLE:
            return large_objects.ROWS
        return self.table_name(table.name) if table.aliases else f"ONLY {self.table_name(table.name)}"

    def stored(self, table: Table, column: str, row: str) -> str:
        return f"{row}.{quote(column)}::text"

    def just_one(self, table: Table, condition: str) -> str:
        return f"(tableoid, ctid) = (SELECT tableoid, ctid FROM {self.own_rows(table)} WHERE {condition} LIMIT 1)"

    def must_see_every_row(self) -> None:
        for name, user in self.run(
            f"{_NAMED} SELECT name, current_user FROM named WHERE row_security_active(oid)"
        ).rows:
            raise CrawlError(
                f"Row-level security hides rows of '{name}' from the database user '{user}', so writes could be"
                " neither seen nor undone: put a superuser or a role with BYPASSRLS in the database's URL."
            )

    def obstacles(self, tables: Iterable[Table]) -> list[str]:
        sql = f"""{_NAMED} SELECT name FROM named JOIN pg_class USING (oid) WHERE NOT pg_has_role(relowner, 'USAGE')"""
        theirs = {name for (name,) in self.run(sql).rows} & {table.name for table in tables}
        if self.run(large_objects.OF_OTHERS).rows:
            theirs.add(large_objects.TABLE.name)
        warning = (
            f"The database user does not own {quoted(sorted(theirs)[:5])}, so rows there may not go back:"
            " put their owner or a superuser in the database's URL."
        )
        return [warning] if theirs else []

    def digest(self, table: Table) -> str:
        return self._digest(f"(SELECT * FROM {self.own_rows(table)})")

    def view_digests(self) -> dict[str, str]:
        sql = "SELECT oid::regclass::text, relispopulated FROM pg_class WHERE relkind = 'm' ORDER BY oid"
        return {name: self._digest(name) if filled else "" for name, filled in self.run(sql).rows}

    def refresh_views(self, digests: dict[str, str]) -> None:
        if digests:
            for name, now in self.view_digests().items():
                if digests.get(name, now) != now:
                    self.run_script(f"REFRESH MATERIALIZED VIEW {name} WITH {'' if digests[name] else 'NO'} DATA")

    def _digest(self, source: str) -> str:
        return str(self.run(f"SELECT count(*), sum(hashtextextended((v.*)::text, 0)) FROM {source} v").rows[0])

    def for_columns(self, table: str, values: Params) -> Params:
        if not any(isinstance(value, list) for value in values.values()):
            return values
        sql = """SELECT attname::text FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                 WHERE attrelid = to_regclass(:table) AND t.typcategory = 'A'"""
        arrays = {name for (name,) in self.run(sql, {"table": self.table_name(table)}).rows}
        return {
            name: json.dumps(value) if isinstance(value, list) and name not in arrays else value
            for name, value in values.items()
        }

    def raise_counters(self, table: str) -> None:
        name = self.table_name(table)
        sql = """SELECT attname::text, seqrelid::regclass::text FROM pg_depend
                 JOIN pg_sequence ON classid = 'pg_class'::regclass AND seqrelid = objid
                 JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
                 WHERE refobjid = to_regclass(:table) AND seqincrement > 0
                   AND atttypid::regtype::text IN ('smallint', 'integer', 'bigint', 'numeric')"""
        for column, counter in self.run(sql, {"table": name}).rows:
            highest = f"max({quote(column)})::bigint"
            behind = f"{highest} >= (SELECT last_value + is_called::int FROM {counter})"
            self.run(f"SELECT setval(:counter, {highest}) FROM {name} HAVING {behind}", {"counter": counter})

    def counters(self) -> dict[str, int]:
        sql = """SELECT seqrelid::regclass::text, seqincrement FROM pg_sequence JOIN pg_class ON oid = seqrelid
                 WHERE seqincrement > 0 AND relpersistence != 't' AND pg_has_role(relowner, 'USAGE')"""
        counters = {}
        for name, step in self.run(sql).rows:
            last, is_used = self.run(f"SELECT last_value, is_called FROM {name}").rows[0]
            counters[name] = last + step if is_used else last
        return counters

    def keep_counters(self, earlier: dict[str, int]) -> None:
        for name, now in self.counters().items():
            if now < earlier.get(name, now):
                self.run("SELECT setval(:name, :next, false)", {"name": name, "next": earlier[name]})

    def quieten(self) -> None:
        self.run("SET CONSTRAINTS ALL DEFERRED")
        with suppress(DatabaseError), self.transaction():  # Only a superuser may.
            self.run("SET LOCAL session_replication_role = replica")

    def claim(self, holder: str) -> str | None:
        self.run("SELECT set_config('application_name', :holder, false)", {"holder": holder})
        try:
            with self.transaction():
                # The server needs a moment to notice that a killed holder is gone.
                self.run("SET LOCAL lock_timeout = '500ms'")
                self.run(f"SELECT pg_advisory_lock({_LOCK_KEY})")
        except DatabaseError:
            sql = f"""SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
                      WHERE locktype = 'advisory' AND objid = {_LOCK_KEY} AND granted
                        AND datname = current_database()"""
            return next((name for (name,) in self.run(sql).rows), "another run")
        return None
