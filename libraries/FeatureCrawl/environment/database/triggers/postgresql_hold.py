"""What keeps rows from going back in PostgreSQL. A table's owner can lift it for the length of a transaction."""

from FeatureCrawl.environment.database.engine import Engine, Row
from FeatureCrawl.environment.database.triggers.base import LOG

_REACHED = """WITH RECURSIVE reached (oid) AS (
        SELECT to_regclass(name)::oid FROM unnest(CAST(:names AS text[])) name
        UNION SELECT below FROM reached JOIN (
            SELECT confrelid, conrelid FROM pg_constraint WHERE contype = 'f'
            UNION ALL SELECT inhparent, inhrelid FROM pg_inherits) AS step (above, below) ON above = reached.oid),
    owned AS (SELECT oid, oid::regclass::text AS name, relkind, relreplident FROM pg_class
              WHERE oid IN (SELECT oid FROM reached) AND pg_has_role(relowner, 'USAGE'))
"""
_FIRING = f"""SELECT format('ALTER TABLE ONLY %s DISABLE %s %I', owned.name, kind, own_name),
        format('ALTER TABLE ONLY %s ENABLE %s %s %I', owned.name,
               CASE fires WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, kind, own_name)
    FROM owned JOIN (
        SELECT tgrelid, 'TRIGGER', tgname, tgenabled FROM pg_trigger WHERE NOT tgisinternal AND tgname !~ '^{LOG}'
        UNION ALL SELECT ev_class, 'RULE', rulename, ev_enabled FROM pg_rewrite
    ) AS found (oid, kind, own_name, fires) USING (oid)
    WHERE fires::text IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END)"""
# A published table without a key takes inserts, but no deletions.
_PUBLISHED = """SELECT format('ALTER TABLE %s REPLICA IDENTITY FULL', name),
        format('ALTER TABLE %s REPLICA IDENTITY %s', name, CASE relreplident WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END)
    FROM owned WHERE relkind = 'r' AND EXISTS (SELECT FROM pg_publication) AND (relreplident = 'n'
        OR relreplident = 'd' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = owned.oid AND indisprimary))"""
_KEYS = """SELECT format('ALTER TABLE %1$s DROP CONSTRAINT %2$I', name, conname),
        format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
               name, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))
    FROM owned JOIN pg_constraint k ON conrelid = owned.oid WHERE contype = 'f' AND conparentid = 0"""


def hindrances(engine: Engine, names: list[str], *, keys_too: bool) -> list[Row]:
    """For these tables and all that their cascades reach: a statement that lifts each, and one that puts it back."""
    parts = [_FIRING, _PUBLISHED, *([_KEYS] if keys_too else [])]
    return engine.run(_REACHED + " UNION ALL ".join(parts), {"names": names}).rows
