"""PostgreSQL's triggers see every change, cascades and TRUNCATE included."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from FeatureCrawl.environment.database.engine import Table
from FeatureCrawl.environment.database.large_objects import TABLE as LARGE_OBJECTS
from FeatureCrawl.environment.database.triggers.base import LOG, WENT, Triggers
from FeatureCrawl.environment.database.triggers.postgresql_hold import hindrances

# Values must read the same whoever wrote them, and with whatever settings.
_SETTINGS = ("search_path", "TimeZone", "DateStyle", "IntervalStyle", "extra_float_digits", "bytea_output")


class PostgreSQLTriggers(Triggers):
    # A sequence would change what lastval() tells the application.
    place = "TIMESTAMPTZ DEFAULT clock_timestamp()"
    value = "TEXT"
    # A publication of all tables forbids updates where rows have no identity.
    log_options = (f"ALTER TABLE {LOG} REPLICA IDENTITY FULL",)
    remedy = "put the tables' owner or a superuser in the database's URL"

    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        followed = [
            number for number, table in tables.items() if len(table.columns) <= width and table != LARGE_OBJECTS
        ]
        return [statement for number in followed for statement in self._create(number, tables[number])], followed

    def drop(self) -> list[str]:
        sql = f"SELECT oid::regprocedure::text FROM pg_proc WHERE proname ~ '^{LOG}_[0-9]+$'"
        return [f"DROP FUNCTION {function} CASCADE" for (function,) in self.engine.run(sql).rows]

    @contextmanager
    def held(self, tables: Collection[Table], *, keys_too: bool) -> Iterator[None]:
        names = [self.engine.table_name(table.name) for table in tables if table != LARGE_OBJECTS]
        found = hindrances(self.engine, names, keys_too=keys_too)
        for lift, _ in found:
            self.engine.run_script(lift)
        yield
        if found:
            self.engine.run("SET CONSTRAINTS ALL IMMEDIATE")  # A table cannot be altered while its checks wait.
        for _, put_back in found:
            self.engine.run_script(put_back)

    def _create(self, number: int, table: Table) -> list[str]:
        name, function = self.engine.table_name(table.name), f"{LOG}_{number}()"
        emptied = self.note(number, table, WENT, "t", f"{self.engine.own_rows(table)} AS t WHERE t.tableoid = TG_RELID")
        cases = " ".join(f"WHEN '{event}' THEN {body}" for event, body in self.after(number, table).items())
        settings = " ".join(f"SET {setting} FROM CURRENT" for setting in _SETTINGS)
        statements = [
            f"CREATE FUNCTION {function} RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER {settings}"
            f" AS ${LOG}$ BEGIN CASE TG_OP {cases} ELSE {emptied} END CASE; RETURN NULL; END ${LOG}$",
            f"CREATE TRIGGER {LOG} AFTER INSERT OR UPDATE OR DELETE ON {name} FOR EACH ROW EXECUTE FUNCTION {function}",
            # They must fire while the application's own triggers are held back.
            f"ALTER TABLE {name} ENABLE ALWAYS TRIGGER {LOG}",
        ]
        # A partition inherits no trigger for TRUNCATE.
        for part in map(self.engine.table_name, table.aliases or [table.name]):
            statements += [
                f"CREATE TRIGGER {LOG}_all BEFORE TRUNCATE ON {part} EXECUTE FUNCTION {function}",
                f"ALTER TABLE {part} ENABLE ALWAYS TRIGGER {LOG}_all",
            ]
        return statements
