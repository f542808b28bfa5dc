"""PostgreSQL's triggers see every change, cascades and TRUNCATE included."""

from collections.abc import Mapping

from FeatureCrawl.environment.database.engine import Table
from FeatureCrawl.environment.database.triggers.base import LOG, WENT, Triggers

# Values must read the same whoever wrote them, and with whatever settings.
_SETTINGS = ("search_path", "TimeZone", "DateStyle", "IntervalStyle", "extra_float_digits", "bytea_output")


class PostgreSQLTriggers(Triggers):
    counter = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    value = "TEXT"

    def create(self, tables: Mapping[int, Table], width: int) -> tuple[list[str], list[int]]:
        followed = [number for number, table in tables.items() if len(table.columns) <= width]
        return [statement for number in followed for statement in self._create(number, tables[number])], followed

    def drop(self) -> list[str]:
        sql = f"SELECT oid::regprocedure::text FROM pg_proc WHERE proname ~ '^{LOG}_[0-9]+$'"
        return [f"DROP FUNCTION {function} CASCADE" for (function,) in self.engine.run(sql).rows]

    def _create(self, number: int, table: Table) -> list[str]:
        name, function = self.engine.table_name(table.name), f"{LOG}_{number}()"
        emptied = self.note(number, table, WENT, "t", f"{self.engine.own_rows(table)} AS t")
        cases = " ".join(f"WHEN '{event}' THEN {body}" for event, body in self.after(number, table).items())
        settings = " ".join(f"SET {setting} FROM CURRENT" for setting in _SETTINGS)
        return [
            f"CREATE FUNCTION {function} RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER {settings}"
            f" AS ${LOG}$ BEGIN CASE TG_OP {cases} ELSE {emptied} END CASE; RETURN NULL; END ${LOG}$",
            f"CREATE TRIGGER {LOG} AFTER INSERT OR UPDATE OR DELETE ON {name} FOR EACH ROW EXECUTE FUNCTION {function}",
            f"CREATE TRIGGER {LOG}_all BEFORE TRUNCATE ON {name} EXECUTE FUNCTION {function}",
            # They must fire while the application's own triggers are held back.
            f"ALTER TABLE {name} ENABLE ALWAYS TRIGGER {LOG}, ENABLE ALWAYS TRIGGER {LOG}_all",
        ]
