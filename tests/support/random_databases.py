"""Random schemas, with keys, cascades and triggers, and random writes to them, in each database's SQL."""

from dataclasses import dataclass

from hypothesis import strategies as st

ACTIONS = ("CASCADE", "CASCADE", "CASCADE", "CASCADE", "SET NULL", "RESTRICT", "NO ACTION")
TEXTS = ("NULL", "''", "'a'", "'A'", "'a '", "'it''s 5% :é'", "'漢字 🙂'")
VALUES = {
    "VARCHAR(40)": TEXTS,
    "DOUBLE PRECISION": ("NULL", "0.1", "1e300", "-2", "0.30000000000000004"),
    "DECIMAL(12, 3)": ("NULL", "1.5", "-0.001", "7"),
    "TIMESTAMP NULL": ("NULL", "'2024-02-29 23:59:58'", "'1999-01-01 00:00:00'"),
}
OWN_VALUES = {
    "sqlite": {"BLOB": ("NULL", "x'00ff'", "x''", "CAST(x'e9' AS TEXT)", "3"), "TEXT COLLATE backwards": TEXTS},
    "postgresql": {"BYTEA": ("NULL", r"'\x00ff'", "''"), "JSON": ("NULL", "'[1.50,  2]'", "'null'")},
    "mysql": {
        "BLOB": ("NULL", "x'00ff'", "''"),
        "JSON": ("NULL", "JSON_ARRAY(1.50, 2e0)", "JSON_ARRAY(1.5)", "'null'"),
    },
}
RANDOM = {"sqlite": "random()", "postgresql": "random()", "mysql": "UUID()"}
AUDIT = "INSERT INTO audit VALUES ('it''s')"
small = st.integers(1, 4)


@dataclass(frozen=True)
class Shape:
    """A table. Its `key` is empty, `id`, or `up, id`, which makes its reference to its `parent` a part of the key."""

    name: str
    key: str
    type: str
    values: tuple
    unique: bool
    parent: str
    on_delete: str
    on_update: str
    trigger: str


@st.composite
def shapes(draw, dialect):
    types, made = VALUES | OWN_VALUES[dialect], []
    for number in range(draw(st.integers(2, 4))):
        name, key = f"t{number}", draw(st.sampled_from(["id", "id", "up, id", "up, id", ""]))
        parent = draw(
            st.sampled_from([*(shape.name for shape in made[::-1] if shape.key), name if key == "id" else ""])
        )
        actions = st.sampled_from([action for action in ACTIONS if action != "SET NULL" or key != "up, id"])
        type_ = draw(st.sampled_from(sorted(types)))
        unique = type_ not in ("BLOB", "JSON") and draw(st.booleans())
        trigger = draw(st.sampled_from(["", "stamp", "audit", "count"]))
        made.append(Shape(name, key, type_, types[type_], unique, parent, draw(actions), draw(actions), trigger))
    return made


def schema(dialect, tables):
    """A table refers to its parent's `up` if that is a part of the key, so a change runs down several levels."""
    by_name = {table.name: table for table in tables}
    yield "CREATE TABLE audit (line VARCHAR(9))"
    yield from _trigger(dialect, "audit", "kept", "BEFORE DELETE", None)
    for table in tables:
        parts = ["id INT", "up INT", "second INT", f"v {table.type}", "n INT DEFAULT 0", "stamp VARCHAR(40)"]
        parts += [f"PRIMARY KEY ({table.key})"] if table.key else []
        parts += ["UNIQUE (v)"] if table.unique else []
        if table.parent:
            target = by_name[table.parent].key
            columns = "up" if target == "id" else "up, second"
            rules = f"ON DELETE {table.on_delete} ON UPDATE {table.on_update}"
            parts.append(f"FOREIGN KEY ({columns}) REFERENCES {table.parent} ({target}) {rules}")
        yield f"CREATE TABLE {table.name} ({', '.join(parts)})"
        for event in ("INSERT", "UPDATE", "DELETE"):
            yield from _triggers(dialect, table, event)


def _triggers(dialect, table, event):
    name, row = f"{table.name}_{event}", "OLD" if event == "DELETE" else "NEW"
    if table.trigger == "audit":
        yield from _trigger(dialect, table.name, name, f"AFTER {event}", AUDIT)
    elif table.trigger == "count" and table.parent not in ("", table.name):
        body = f"UPDATE {table.parent} SET n = n + 1 WHERE id = {row}.up"
        yield from _trigger(dialect, table.name, name, f"AFTER {event}", body)
    elif table.trigger == "stamp" and event != "DELETE":
        moment, body = f"BEFORE {event}", f"{'SET ' * (dialect == 'mysql')}NEW.stamp = {RANDOM[dialect]}"
        if dialect == "sqlite":
            moment, body = f"AFTER {event}", f"UPDATE {table.name} SET stamp = random() WHERE rowid = NEW.rowid"
        yield from _trigger(dialect, table.name, name, moment, body)


def _trigger(dialect, table, name, moment, body):
    """With no body, it forbids the write."""
    forbids = {"sqlite": "SELECT RAISE(ABORT, 'no')", "postgresql": "RAISE 'no'", "mysql": "SIGNAL SQLSTATE '45000'"}
    body, head = body or forbids[dialect], f"CREATE TRIGGER {name} {moment} ON {table} FOR EACH ROW"
    if dialect == "postgresql":
        yield f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body}; RETURN NEW; END$$"
        yield f"{head} EXECUTE FUNCTION {name}()"
    else:
        yield f"{head} BEGIN {body}; END"


@st.composite
def rows(draw, table):
    up = draw(small if table.key == "up, id" else st.sampled_from([1, 2, 3, "NULL"]))
    values = f"{draw(small)}, {up}, {draw(small)}, {draw(st.sampled_from(table.values))}"
    return f"INTO {table.name} (id, up, second, v) VALUES ({values})"


def seed(table):
    """Rows that refer to their parents' rows, whichever key those have."""
    for number, value in enumerate(table.values[:3], 1):
        yield f"INSERT INTO {table.name} (id, up, second, v) VALUES ({number}, {number}, {number}, {value})"


@st.composite
def writes(draw, dialect, tables):
    table = draw(st.sampled_from(tables))
    name, where = table.name, draw(st.sampled_from(["", " WHERE id = 1", " WHERE id = 2", " WHERE up > 1"]))
    statements = [
        f"UPDATE {name} SET id = id + 10{where}",
        f"DELETE FROM {name}{where}",
        f"UPDATE {name} SET id = id + {draw(small)}{where}",
        f"UPDATE {name} SET up = {draw(small)}{where}",
        f"UPDATE {name} SET v = {draw(st.sampled_from(table.values))}{where}",
        f"INSERT {draw(rows(table))}",
        f"TRUNCATE {name} CASCADE" if dialect == "postgresql" else f"REPLACE {draw(rows(table))}",
    ]
    return draw(st.sampled_from(statements))
