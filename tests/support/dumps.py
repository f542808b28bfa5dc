"""All that a database holds but for its id counters, read without the library."""

_POSTGRESQL_SCHEMA = (
    "SELECT pg_get_triggerdef(oid), tgenabled FROM pg_trigger WHERE NOT tgisinternal",
    "SELECT rulename, ev_enabled FROM pg_rewrite WHERE rulename != '_RETURN' AND oid > 16383",
    "SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace",
    "SELECT relname, relreplident FROM pg_class WHERE relnamespace = 'public'::regnamespace",
    "SELECT conname, pg_get_constraintdef(oid), obj_description(oid) FROM pg_constraint WHERE oid > 16383",
    "SELECT oid, lomowner, lo_get(oid) FROM pg_largeobject_metadata",
)
_MYSQL_TRIGGERS = """SELECT trigger_name, event_object_table, action_timing, event_manipulation, action_order,
    action_statement, sql_mode, definer, character_set_client, collation_connection
    FROM information_schema.triggers WHERE trigger_schema = DATABASE()"""


def dump(url, connection):
    """Sorted lines."""

    def rows(sql):
        return list(connection.execute(sql))

    if url.startswith("sqlite"):
        connection.text_factory = lambda text: text.decode(errors="surrogateescape")
        names = rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage AND name != 'sqlite_sequence'")
        schema = rows("SELECT name, sql FROM sqlite_schema") + rows("PRAGMA integrity_check")
        read = 'SELECT * FROM "{}"'
    elif url.startswith("mysql"):
        names, schema, read = rows("SHOW TABLES"), rows(_MYSQL_TRIGGERS), 'SELECT * FROM "{}"'
    else:
        names = rows(
            "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'm')"
        )
        schema = [row for sql in _POSTGRESQL_SCHEMA for row in rows(sql)]
        read = 'SELECT t::text FROM ONLY "{}" t'
    held = [(name, row) for (name,) in names for row in rows(read.format(name.replace('"', '""')))]
    return sorted(map(repr, [*names, *schema, *held]))
