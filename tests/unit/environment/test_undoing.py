"""What a database's own features do to an undo."""

from contextlib import closing

import pytest
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.errors import CrawlError


def on(*names):
    return pytest.mark.parametrize("unbuilt", names, indirect=True)


STAMPED = [
    "CREATE TABLE stamped (id INT PRIMARY KEY, title TEXT, stamp TEXT)",
    "CREATE TABLE audit (line TEXT)",
    "INSERT INTO stamped VALUES (1, 'a', 'then'), (2, 'b', 'then')",
]
EDITS = ["UPDATE stamped SET title = 'c' WHERE id = 1", "DELETE FROM stamped WHERE id = 2"]
SQLITE_STAMP = "UPDATE stamped SET stamp = random() WHERE id = NEW.id; INSERT INTO audit VALUES ('it''s');"
PARTITIONS = [
    "CREATE TABLE events (year INT, what TEXT) PARTITION BY LIST (year)",
    "CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1)",
    "CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2, 3) PARTITION BY LIST (year)",
    "CREATE TABLE events_3 PARTITION OF events_2 DEFAULT",
    "INSERT INTO events VALUES (1, 'a'), (2, 'b'), (3, 'c')",
]
CASES = {
    "stamps and an audit that only grows, in SQLite": (
        "sqlite",
        [
            *STAMPED,
            f"CREATE TRIGGER came AFTER INSERT ON stamped BEGIN {SQLITE_STAMP} END",
            f"CREATE TRIGGER edited AFTER UPDATE ON stamped BEGIN {SQLITE_STAMP} END",
            "CREATE TRIGGER kept BEFORE DELETE ON Audit BEGIN SELECT RAISE(ROLLBACK, 'no'); END",
        ],
        EDITS,
        ["audit", "stamped"],
    ),
    "stamps and an audit that only grows, in MySQL": (
        "mariadb",
        [
            *STAMPED,
            "CREATE TRIGGER came BEFORE INSERT ON stamped FOR EACH ROW SET NEW.stamp = UUID() -- a remark",
            "CREATE TRIGGER edited BEFORE UPDATE ON stamped FOR EACH ROW SET NEW.stamp = UUID();",
            'CREATE TRIGGER "for each row" BEFORE UPDATE ON stamped FOR EACH ROW PRECEDES edited'
            " named: BEGIN DECLARE n INT; INSERT INTO audit VALUES ('it''s ' || '5% :é'); END",
            "CREATE TRIGGER kept BEFORE DELETE ON audit FOR EACH ROW SIGNAL SQLSTATE '45000'",
        ],
        EDITS,
        ["audit", "stamped"],
    ),
    "stamps and an audit that only grows, in PostgreSQL": (
        "postgresql",
        [
            *STAMPED,
            "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql"
            " AS 'BEGIN NEW.stamp = random(); INSERT INTO audit VALUES (1); RETURN NEW; END'",
            "CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON stamped FOR EACH ROW EXECUTE FUNCTION stamp()",
            "ALTER TABLE stamped ENABLE ALWAYS TRIGGER stamp",
            "CREATE RULE kept AS ON DELETE TO audit DO INSTEAD NOTHING",
        ],
        EDITS,
        ["audit", "stamped"],
    ),
    "rows that need each other": (
        "postgresql",
        [
            "CREATE TABLE teams (id INT PRIMARY KEY, head INT NOT NULL)",
            "CREATE TABLE heads (id INT PRIMARY KEY, team INT NOT NULL REFERENCES teams ON DELETE CASCADE)",
            "INSERT INTO teams VALUES (1, 1)",
            "INSERT INTO heads VALUES (1, 1)",
            "ALTER TABLE teams ADD CONSTRAINT led FOREIGN KEY (head) REFERENCES heads",
            "COMMENT ON CONSTRAINT led ON teams IS 'it''s 5% :a'",
        ],
        ["DELETE FROM teams"],
        ["heads", "teams"],
    ),
    "truncating a partition": ("postgresql", PARTITIONS, ["TRUNCATE events_1", "TRUNCATE events_2"], ["events"]),
    "truncating all partitions": ("postgresql", PARTITIONS, ["TRUNCATE events"], ["events"]),
    "large objects": (
        "postgresql",
        ["SELECT lo_from_bytea(7001, 'kept'), lo_from_bytea(7002, 'edited'), lo_create(7003)"],
        ["SELECT lo_unlink(7001), lo_put(7002, 4, 'or more'), lo_from_bytea(0, 'new')"],
        ["pg_largeobject"],
    ),
    "a key that moves over two levels": (
        "mariadb",
        [
            "CREATE TABLE lands (code CHAR(2) PRIMARY KEY)",
            "CREATE TABLE towns (land CHAR(2), zip INT, PRIMARY KEY (land, zip),"
            " FOREIGN KEY (land) REFERENCES lands (code) ON UPDATE CASCADE)",
            "CREATE TABLE shops (id INT PRIMARY KEY, land CHAR(2), zip INT,"
            " FOREIGN KEY (land, zip) REFERENCES towns (land, zip) ON UPDATE CASCADE)",
            "INSERT INTO lands VALUES ('de')",
            "INSERT INTO towns VALUES ('de', 1)",
            "INSERT INTO shops VALUES (1, 'de', 1)",
        ],
        ["UPDATE lands SET code = 'at'"],
        ["lands", "shops", "towns"],
    ),
    "decimals in JSON": (
        "mariadb",
        ["""UPDATE notes SET data = JSON_OBJECT('a "é"', JSON_ARRAY(1.50, 2.5e0, 123456789012345678901.10))"""],
        ["UPDATE notes SET data = JSON_ARRAY(0.10)"],
        ["notes"],
    ),
    "221 columns": (
        "mariadb",
        [f"CREATE TABLE wide (id INT PRIMARY KEY, {', '.join(f'c{number} INT' for number in range(220))})"],
        ["INSERT INTO wide (id) VALUES (1)"],
        ["wide"],
    ),
    "rows that differ by a space": (
        "mariadb",
        ["CREATE TABLE words (word VARCHAR(9))", "INSERT INTO words VALUES " + ", ".join(["('a')"] * 9)],
        ["INSERT INTO words VALUES ('a ')"],
        ["words"],
    ),
    "rows that differ by case": (
        "sqlite",
        ["CREATE TABLE words (word TEXT COLLATE NOCASE)", "INSERT INTO words VALUES ('a')"],
        ["INSERT INTO words VALUES ('A')"],
        ["words"],
    ),
    "the application's collation": (
        "sqlite",
        [
            "CREATE UNIQUE INDEX ordered ON users (name COLLATE backwards)",
            "CREATE TABLE words (word TEXT PRIMARY KEY COLLATE backwards)",
        ],
        ["UPDATE users SET name = 'z' WHERE id = 2", "INSERT INTO words VALUES ('a'), ('b')", "DELETE FROM tags"],
        ["tags", "users", "words"],
    ),
    "the application's collation in a table that is its own index": (
        "sqlite",
        [
            "CREATE TABLE words (word TEXT PRIMARY KEY COLLATE backwards) WITHOUT ROWID",
            "INSERT INTO words VALUES ('c')",
        ],
        ["INSERT INTO words VALUES ('a'), ('b')"],
        ["words"],
    ),
    "the application's function": (
        "sqlite",
        ["CREATE INDEX ends ON notes (mirrored(body))"],
        ["UPDATE notes SET body = 'new'", "INSERT INTO notes (body) VALUES ('more')"],
        ["notes"],
    ),
    "text that is not UTF-8": (
        "sqlite",
        ["UPDATE notes SET body = CAST(x'636166e9' AS TEXT)", "UPDATE tags SET id = CAST(x'ff' AS TEXT)"],
        ["DELETE FROM notes", "UPDATE tags SET note_id = NULL"],
        ["notes", "tags"],
    ),
}


@pytest.mark.parametrize(("unbuilt", "schema", "writes", "changed"), CASES.values(), ids=CASES, indirect=["unbuilt"])
def test_a_write_is_seen_and_undone(project, schema, writes, changed):
    if project.url.startswith("postgresql"):
        project.as_plain_owner()
    project.sql(*schema)
    with project.staying() as database:
        snapshot = Snapshot.take(database)
        assert "history" in snapshot.followed.values()
        for _ in range(2):
            project.sql(*writes)
            assert snapshot.changed() == changed
            assert "\\udc" not in ascii(snapshot.changes())
            snapshot.restore()
            assert snapshot.changes() == []
        project.sql(*writes)


@on("postgresql", "mariadb")
def test_a_transaction_that_commits_out_of_order_is_seen(project):
    with project.staying() as database, closing(project.connect(project.url)) as slow:
        slow.execute("BEGIN")
        slow.execute("DELETE FROM history")
        project.sql("UPDATE users SET seen = 'now'")
        snapshot = Snapshot.take(database)
        project.sql("DELETE FROM tags")
        snapshot.restore()
        slow.execute("COMMIT")
        assert snapshot.changed() == ["history"]


def test_the_application_is_told_the_id_of_its_own_new_row(project):
    asks = {"sqlite": "last_insert_rowid()", "mysql": "LAST_INSERT_ID()", "postgresql": "lastval()"}
    with project.staying():
        last = asks[project.url.partition(":")[0]]
        assert project.sql("INSERT INTO users (name) VALUES ('new')", f"SELECT {last}") == [(3,)]


@on("postgresql")
def test_a_counter_that_was_set_back_is_raised_again(project):
    project.sql("CREATE SEQUENCE invoices", "SELECT setval('invoices', 50, false)")
    with project.staying() as database:
        snapshot = Snapshot.take(database)
        project.sql("TRUNCATE history RESTART IDENTITY", "ALTER SEQUENCE invoices RESTART")
        snapshot.restore()
        assert project.sql("INSERT INTO history (note_id) VALUES (1) RETURNING id") == [(2,)]
    assert project.sql("SELECT nextval('invoices')") == [(50,)]


@on("postgresql")
def test_a_publication_of_all_tables_hinders_nothing(project):
    project.sql("CREATE TABLE keyless (line TEXT)", "CREATE PUBLICATION everything FOR ALL TABLES")
    with project.staying():
        project.sql("DELETE FROM tags", "INSERT INTO keyless VALUES ('new')")


@on("mariadb")
def test_a_log_that_cannot_be_kept_is_announced_and_a_large_copy_is_made(project):
    project.sql(
        "CREATE TABLE heavy (id INT AUTO_INCREMENT PRIMARY KEY, content LONGBLOB)",
        *["INSERT INTO heavy (content) VALUES (REPEAT('x', 1000000))"]
        * (project.sql("SELECT @@max_allowed_packet")[0][0] // 1_900_000 + 1),
    )
    project.as_plain_owner()
    with project.staying():
        project.sql("DELETE FROM heavy WHERE id = 1")
    (notice,) = project.installed.notices
    assert "no change log" in notice and "log_bin_trust_function_creators" in notice


@on("postgresql")
def test_a_change_that_no_trigger_saw_is_an_error(project):
    with pytest.raises(CrawlError, match="rows of 'notes' changed without firing a trigger"), project.staying():
        project.sql("ALTER TABLE notes DISABLE TRIGGER USER", "UPDATE notes SET body = 'unseen'")


@pytest.mark.parametrize(
    ("unbuilt", "own_collation"),
    [("sqlite", False), ("sqlite", True), ("postgresql", False), ("mariadb", False)],
    indirect=["unbuilt"],
)
def test_snapshots_nest(project, own_collation):
    if own_collation:
        project.sql("CREATE INDEX ordered ON notes (body COLLATE backwards)")
    with project.staying() as database:
        outer, at_first = Snapshot.take(database, ["sessions"]), project.sql("SELECT * FROM tags")
        project.sql("INSERT INTO notes (body) VALUES ('made')", "INSERT INTO tags VALUES ('new', 2)")
        creation, middle = outer.changes(), outer.again()
        for write in ("DELETE FROM notes WHERE id = 2", "UPDATE notes SET body = 'edited'"):
            project.sql("INSERT INTO history (note_id) VALUES (7)")
            inner = middle.again()
            project.sql(write, f"INSERT INTO sessions VALUES ('{write[:6]}', 1)")
            inner.restore()
            assert middle.changed() == ["history"]
            middle.restore()
            assert outer.changes() == creation
        outer.restore()
        assert (outer.changes(), project.sql("SELECT * FROM tags")) == ([], at_first)
        assert project.sql("SELECT count(*) FROM notes UNION ALL SELECT count(*) FROM sessions") == [(1,), (2,)]


@on("postgresql")
def test_what_stays_changed_is_reported(project):
    project.sql("CREATE MATERIALIZED VIEW names AS SELECT name FROM users", "DELETE FROM users WHERE id = 2")
    with pytest.raises(AssertionError), project.staying():
        project.sql("CREATE TABLE cache (line TEXT)", "REFRESH MATERIALIZED VIEW names")
    made, refreshed = (notice.text for notice in project.ending)
    assert '"cache", which stay' in made and '"names" were out of date' in refreshed


@on("postgresql")
def test_tables_of_another_owner_are_announced(project):
    superuser = project.url
    project.as_plain_owner()
    project.sql("CREATE TABLE theirs (line TEXT)", "GRANT SELECT ON theirs TO PUBLIC", url=superuser)
    with project.staying():
        project.sql("DELETE FROM notes")
    not_owned, no_log = project.installed.notices
    assert 'does not own "theirs"' in not_owned and "no change log" in no_log


@on("mariadb")
def test_a_trigger_of_another_user_and_a_huge_row_are_announced(project):
    half = project.sql("SELECT @@max_allowed_packet DIV 2")[0][0]
    project.sql(
        "CREATE TRIGGER theirs BEFORE INSERT ON history FOR EACH ROW SET NEW.note_id = 1",
        "CREATE TABLE heavy (id INT PRIMARY KEY, content LONGBLOB)",
        f"INSERT INTO heavy VALUES (1, REPEAT('x', {half + 1}))",
        "SET GLOBAL log_bin_trust_function_creators = 1",
    )
    project.stack.callback(project.sql, "SET GLOBAL log_bin_trust_function_creators = 0", url=project.url)
    project.as_plain_owner()
    with project.staying() as database:
        assert "history" in Snapshot.take(database).followed.values()
    too_large, not_held = project.installed.notices
    assert "'heavy' is too large" in too_large and "triggers of 'history' belong to another" in not_held
