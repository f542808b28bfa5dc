"""PostgreSQL's large objects, shaped as a table. No trigger can watch them, so they are copied."""

from FeatureCrawl.environment.database.engine import Engine, Row, Table, quote

TABLE = Table("pg_largeobject", ("oid", "owner", "data"), ("oid",))
_OURS = "pg_has_role(lomowner, 'USAGE')"
ROWS = f"""(SELECT oid, pg_get_userbyid(lomowner) AS owner, lo_get(oid) AS data
            FROM pg_largeobject_metadata WHERE {_OURS}) AS pg_largeobject"""
OF_OTHERS = f"SELECT 1 FROM pg_largeobject_metadata WHERE NOT {_OURS} LIMIT 1"


def replace(engine: Engine, old: Row | None, new: Row | None) -> None:
    if old:
        engine.run("SELECT lo_unlink(:oid)", {"oid": old[0]})
    if new:
        oid, owner, data = new
        engine.run("SELECT lo_from_bytea(:oid, :data)", {"oid": oid, "data": data})
        engine.run_script(f"ALTER LARGE OBJECT {int(oid)} OWNER TO {quote(owner)}")
