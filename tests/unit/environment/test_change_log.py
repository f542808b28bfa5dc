"""Each way of writing that a plain trigger or a plain copy would miss is seen and undone."""

import pytest
from FeatureCrawl.environment.database.cast import Cast
from FeatureCrawl.environment.database.installed import InstalledRows
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.errors import CrawlError


def on(name):
    return pytest.mark.parametrize("unbuilt", [name], indirect=True)


FTS = [
    "CREATE TABLE pages (slug TEXT PRIMARY KEY, body TEXT)",
    "CREATE VIRTUAL TABLE found USING fts5(body, content='pages')",
    "CREATE VIRTUAL TABLE alone USING fts5(body)",
    "CREATE TRIGGER came AFTER INSERT ON pages BEGIN INSERT INTO found (rowid, body) VALUES (NEW.rowid, NEW.body); END",
    "CREATE TRIGGER went AFTER DELETE ON pages BEGIN"
    " INSERT INTO found (found, rowid, body) VALUES ('delete', OLD.rowid, OLD.body); END",
    "INSERT INTO pages VALUES ('a', 'canal'), ('b', 'mill')",
    "INSERT INTO alone VALUES ('orchard')",
]
CASES = {
    "replace": (
        "sqlite",
        [],
        ["INSERT OR REPLACE INTO users (name) VALUES ('old')", "REPLACE INTO tags VALUES ('m', NULL)"],
        ["tags", "users"],
    ),
    "update or replace": ("sqlite", [], ["UPDATE OR REPLACE users SET name = 'old' WHERE id = 1"], ["users"]),
    "ignored insert": ("sqlite", [], ["INSERT OR IGNORE INTO users (name) VALUES ('old')"], []),
    "index on an expression": (
        "sqlite",
        ["CREATE UNIQUE INDEX folded ON users (lower(name))"],
        ["REPLACE INTO users (name) VALUES ('OLD')"],
        ["users"],
    ),
    "own trigger": (
        "sqlite",
        [
            "CREATE TRIGGER stamp AFTER UPDATE OF name ON users"
            " BEGIN UPDATE users SET seen = random() WHERE id = NEW.id; END"
        ],
        ["UPDATE users SET name = 'new' WHERE id = 2"],
        ["users"],
    ),
    "inherited": (
        "postgresql",
        ["CREATE TABLE older (why TEXT) INHERITS (history)", "INSERT INTO older VALUES (1, 1, 'same id')"],
        ["UPDATE history SET note_id = 7", "INSERT INTO older VALUES (5, 5, 'new')"],
        ["history", "older"],
    ),
    "partitioned": (
        "postgresql",
        [
            "CREATE TABLE events (year INT, note_id INT REFERENCES notes) PARTITION BY LIST (year)",
            "CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1)",
            "CREATE TABLE events_2 PARTITION OF events FOR VALUES IN (2)",
            "INSERT INTO events VALUES (1, 1), (2, NULL)",
        ],
        ["UPDATE events SET year = 2 WHERE year = 1", "INSERT INTO events_1 VALUES (1, NULL)"],
        ["events"],
    ),
    "truncate": ("postgresql", [], ["TRUNCATE notes CASCADE"], ["notes", "tags"]),
    "materialized view": (
        "postgresql",
        ["CREATE MATERIALIZED VIEW names AS SELECT name FROM users"],
        ["DELETE FROM users WHERE id = 2", "REFRESH MATERIALIZED VIEW names"],
        ["users"],
    ),
    "other settings": (
        "postgresql",
        ["CREATE TABLE times (at TIMESTAMPTZ, day DATE)", "INSERT INTO times VALUES (now(), '2024-03-04')"],
        ["SET TimeZone = 'Asia/Tokyo'", "SET DateStyle = 'German'", "UPDATE times SET day = day + 1"],
        ["times"],
    ),
    "cascades": (
        "mariadb",
        [
            "CREATE TABLE marks (id INT PRIMARY KEY, tag VARCHAR(50),"
            " FOREIGN KEY (tag) REFERENCES tags (id) ON DELETE SET NULL)",
            "CREATE TABLE keyless (tag VARCHAR(50), FOREIGN KEY (tag) REFERENCES tags (id) ON DELETE CASCADE)",
            "INSERT INTO marks VALUES (1, 'm')",
            "INSERT INTO keyless VALUES ('m'), ('m')",
        ],
        ["DELETE FROM notes"],
        ["keyless", "marks", "notes", "tags"],
    ),
    "a tree, and a key that moves": (
        "mariadb",
        [
            "CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE)",
            "CREATE TABLE marks (id INT PRIMARY KEY, tag VARCHAR(50),"
            " FOREIGN KEY (tag) REFERENCES tags (id) ON UPDATE CASCADE)",
            "INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 3)",
            "INSERT INTO marks VALUES (1, 'm')",
        ],
        ["DELETE FROM tree WHERE id = 1", "UPDATE tags SET id = 'M'"],
        ["marks", "tags", "tree"],
    ),
    "a rollback that a table ignores": (
        "mariadb",
        ["ALTER TABLE history ENGINE MyISAM"],
        ["BEGIN", "DELETE FROM history", "ROLLBACK"],
        ["history"],
    ),
    "types": (
        "mariadb",
        [
            "CREATE TABLE kinds (id BINARY(2) PRIMARY KEY, f FLOAT, b BIT(3), e ENUM('2', '1'), d DATETIME(3), p POINT,"
            " l TEXT CHARSET latin1, at TIMESTAMP(6) DEFAULT NOW(6) ON UPDATE NOW(6),"
            " twice DOUBLE AS (f * 2))",
            "INSERT INTO kinds (id, f, b, e, d, p, l) VALUES (x'00ff', 1.2345678, 5, '1', 0, POINT(1, 2), 'é'),"
            " (x'0100', 16777215, 0, '2', NOW(3), NULL, NULL)",
        ],
        ["SET time_zone = '+09:00'", "DELETE FROM kinds WHERE b = 5", "UPDATE kinds SET f = 2"],
        ["kinds"],
    ),
}


@pytest.mark.parametrize(("unbuilt", "schema", "writes", "changed"), CASES.values(), ids=CASES, indirect=["unbuilt"])
def test_a_write_is_seen_and_undone(project, schema, writes, changed):
    project.sql(*schema, "SELECT 1")
    with project.staying() as database:
        snapshot = Snapshot.take(database)
        assert "notes" in snapshot.followed.values()
        for _ in range(2):
            project.sql(*writes)
            assert snapshot.changed() == changed
            snapshot.restore()
            assert snapshot.changes() == []
        project.sql(*writes)


def test_changes_are_rows_and_no_table_is_copied(project):
    project.configure(database={"max_rows": 1})
    with project.staying() as database:
        snapshot = Snapshot.take(database, ["users.seen", "users.password", "users.id"])
        project.sql(
            "UPDATE users SET name = 'new', seen = 'now' WHERE id = 2", "UPDATE tags SET id = 'n', note_id = NULL"
        )
        one, two = (1, 2) if database.location.path else ("1", "2")
        assert snapshot.changes() == [
            Change("tags", ("m",), {"id": "m", "note_id": one}, None),
            Change("tags", ("n",), None, {"id": "n", "note_id": None}),
            Change("users", (two,), {"name": "old"}, {"name": "new"}),
        ]


@on("sqlite")
def test_full_text_tables_are_put_back(project):
    project.sql(*FTS)
    with project.staying() as database:
        snapshot = Snapshot.take(database)
        for _ in range(2):
            project.sql("DELETE FROM pages WHERE slug = 'a'", "UPDATE alone SET body = 'bridge'")
            database.execute("INSERT INTO pages VALUES ('c', 'canal too')")
            assert snapshot.changed() == ["alone_content", "pages"]
            snapshot.restore()
            assert project.sql("SELECT body FROM found('canal') UNION ALL SELECT * FROM alone('orchard')") == [
                ("canal",),
                ("orchard",),
            ]
            project.sql("INSERT INTO found (found, rank) VALUES ('integrity-check', 1)")


@on("postgresql")
def test_rows_hidden_by_row_security_are_an_error_before_any_write(project):
    role = project.url.rpartition("/")[2]
    project.sql(
        f"CREATE ROLE {role} LOGIN PASSWORD 'plain'",
        f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}",
        f"ALTER TABLE notes OWNER TO {role}",
        "ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
    )
    with project.staying():
        project.sql("DELETE FROM notes")
    before = project.dump()
    project.configure(database={"url": f"postgresql://{role}:plain@{project.url.partition('@')[2]}"})
    with pytest.raises(CrawlError, match=r"hides rows of 'notes'.*BYPASSRLS"):
        project.join()
    assert project.dump() == before


@on("mariadb")
def test_a_user_who_may_not_make_triggers_gets_copies(project):
    name = project.url.rpartition("/")[2]
    project.sql(
        f"CREATE USER {name}@'127.0.0.1' IDENTIFIED BY 'plain'",
        f"GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP ON {name}.* TO {name}@'127.0.0.1'",
    )
    project.configure(database={"url": f"mysql://{name}:plain@{project.url.partition('@')[2]}"})
    with project.staying() as database:
        assert not Snapshot.take(database).followed
        project.sql("DELETE FROM notes")


@on("mariadb")
def test_a_write_that_fires_no_trigger_is_an_error_at_the_end(project):
    with (
        pytest.raises(CrawlError, match=r"rows of 'history' changed without firing a trigger.*db setup"),
        project.staying(),
    ):
        project.sql("TRUNCATE history")


@on("mariadb")
def test_a_refused_cast_leaves_nothing_in_a_table_without_transactions(project):
    project.sql("ALTER TABLE history ENGINE MyISAM")
    before, cast = project.dump(), Cast("INSERT INTO history (note_id) VALUES (9); -- 'a;\n", [("users", {"id": 1})])
    with pytest.raises(CrawlError, match="row in 'users'"), InstalledRows.begin(project.open(), cast, alone=True):
        pass
    assert project.dump() == before
