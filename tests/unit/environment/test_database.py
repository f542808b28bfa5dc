import shutil

import pytest
from FeatureCrawl.environment.database.change_log import end_log, start_log
from FeatureCrawl.environment.database.location import locate
from FeatureCrawl.environment.database.setup import set_up
from FeatureCrawl.environment.database.snapshot import Snapshot
from FeatureCrawl.environment.database.sweep import note, sweep
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact

ODD = 'odd "%:log'


def test_the_suite_database_is_the_test_twin_and_the_environment_wins(looking, monkeypatch):
    config = looking.configure(database={"url": "sqlite:///a/b.db", "url_env": "STAGE_URL"})
    assert locate(config).url == f"sqlite:///{looking.folder}/a/b_test.db"
    for name in ("shop", "shop_test"):
        monkeypatch.setenv("STAGE_URL", f"postgresql://me:s%40crets@127.0.0.1/{name}?sslmode=disable")
        assert locate(config).url == "postgresql://me:s%40crets@127.0.0.1/shop_test?sslmode=disable"
    assert redact("s@crets") == "***"
    for bad in (
        "oracle://me:hush@127.0.0.1/a",
        "mysql://me:hush@127.0.0.1",
        "postgresql://me:hush/x@127.0.0.1/a",
        "postgresql:///a?dbname=b",
    ):
        monkeypatch.setenv("STAGE_URL", bad)
        with pytest.raises(CrawlError, match="write it as") as refusal:
            locate(config)
        assert "hush" not in str(refusal.value)


def test_set_up_builds_rebuilds_and_survives_a_failure(unbuilt):
    with pytest.raises(CrawlError, match="featurecrawl db setup"):
        unbuilt.open()
    assert not (unbuilt.folder / "var").exists()
    good = unbuilt.tables["database"]["setup"]
    for code, message in (("exit('no disk')", r"code 1 \(no disk\)"), ("pass", "made no table")):
        with pytest.raises(CrawlError, match=message):
            set_up(unbuilt.configure(database={"setup": ["{python}", "-c", code]}))
    tokens = set()
    for _ in range(2):
        set_up(unbuilt.configure(database={"setup": good}))
        with unbuilt.open() as database:
            assert database.execute("DELETE FROM tags") == 1
            tokens.add(database.token)
    assert len(tokens) == 2


@pytest.mark.parametrize(
    "damage", ["DROP TABLE featurecrawl_marker", "UPDATE featurecrawl_marker SET \"database\" = 'x'"]
)
def test_without_its_own_marker_nothing_is_written_or_dropped(project, damage):
    database = project.open()
    mark, snapshot = note(database, "notes"), Snapshot.take(database)
    project.sql("INSERT INTO notes (body) VALUES ('real')", damage)
    before = project.dump()
    for write in (
        lambda: database.execute("DELETE FROM tags"),
        lambda: database.insert("users", {"name": "new"}),
        lambda: sweep(database, mark),
        snapshot.restore,
        project.open,
    ):
        with pytest.raises(CrawlError, match="featurecrawl db setup"):
            write()
    with pytest.raises(CrawlError, match="left alone"):
        set_up(project.config)
    assert project.dump() == before


def test_a_copy_under_another_name_is_refused(project):
    location = locate(project.config)
    if location.path:
        shutil.copy(location.path, location.path.with_name("copy_test.sqlite"))
    elif location.on_mysql:
        project.sql(
            "CREATE DATABASE copy_test", "CREATE TABLE copy_test.featurecrawl_marker SELECT * FROM featurecrawl_marker"
        )
    else:
        admin = project.url.replace(location.name, "postgres")
        project.sql(f"CREATE DATABASE copy_test TEMPLATE {location.name}", url=admin)
    project.configure(database={"url": project.url.replace(location.name.partition(".")[0], "copy")})
    with pytest.raises(CrawlError, match="no marker of its own"):
        project.open()


def test_query_cannot_write(project):
    database, before = project.open(), project.dump()
    for sql in (
        "DELETE FROM tags",
        "COMMIT; DELETE FROM tags",
        "DROP TABLE tags",
        "WITH gone AS (DELETE FROM tags RETURNING id) SELECT * FROM gone",
        f"VACUUM INTO '{project.folder}/copy'",
    ):
        with pytest.raises(CrawlError):
            database.query(sql)
    assert project.dump() == before
    assert database.execute("DELETE FROM tags") == 1


def test_values_and_names_stay_text(project):
    database, text = project.open(), "'; DROP TABLE tags; -- 100% :x é"
    database.insert(ODD, {"line": text})
    assert database.select(ODD, {"line": text, "data": None}) == [{"line": text, "data": None}]
    sql = "SELECT ':a 5%' AS a, :b AS a /* :c */ FROM users WHERE name LIKE 'ro%' -- it's :d"
    assert [list(row.values()) for row in database.query(sql, {"b": text})] == [[":a 5%", text]]
    if database.url.startswith("postgresql"):
        assert database.query("SELECT :n::int + 1 AS n, $q$:x$q$ AS q", {"n": "2"}) == [{"n": 3, "q": ":x"}]
    for mistake in (lambda: database.select("users", {"nmae": "nmae"}), lambda: database.query("SELECT :missing")):
        with pytest.raises(CrawlError, match=r"nmae|missing"):
            mistake()


def test_a_sweep_takes_new_rows_with_their_dependents_and_no_others(project):
    project.sql("INSERT INTO history (note_id) VALUES (2)")
    database, before = project.open(), project.dump()
    notes, tags = note(database, "notes"), note(database, "tags")
    project.sql(
        "INSERT INTO notes (user_id) VALUES (1)",
        "INSERT INTO notes (parent) VALUES (2)",
        "INSERT INTO history (note_id) VALUES (2), (3)",
        "INSERT INTO tags VALUES ('z', 3), ('a', 1)",
        "UPDATE notes SET parent = 3 WHERE id = 1",
    )
    with pytest.raises(CrawlError, match="An older row of 'notes'"):
        sweep(database, notes)
    project.sql("UPDATE notes SET parent = NULL WHERE id = 1")
    assert (sweep(database, notes), sweep(database, tags), sweep(database, notes)) == (2, 1, 0)
    assert project.dump() == before


@pytest.mark.parametrize("logged", [True, False])
@pytest.mark.parametrize(
    ("unbuilt", "privileged"),
    [("sqlite", True), ("postgresql", True), ("postgresql", False), ("mariadb", True)],
    indirect=["unbuilt"],
)
def test_a_snapshot_restores_exactly(project, privileged, logged, monkeypatch):
    if not privileged:
        monkeypatch.setattr("FeatureCrawl.environment.database.engine_postgresql.PostgreSQL.quieten", lambda _: None)
    database, before = project.open(), project.dump()
    if logged:
        start_log(database)
    snapshot = Snapshot.take(database, ["sessions", "users.seen"])
    assert ("notes" in snapshot.contents) != logged
    project.sql("UPDATE users SET seen = 'now'")
    assert snapshot.changed() == []
    project.sql(
        "DELETE FROM tags",
        "DELETE FROM notes",
        "UPDATE users SET name = 'was ' || name",
        "UPDATE users SET name = CASE id WHEN 1 THEN 'old' ELSE 'root' END",
        "INSERT INTO users (name) VALUES ('new')",
        "INSERT INTO notes (user_id) VALUES (3)",
        "INSERT INTO sessions VALUES ('t', 3)",
        """INSERT INTO "odd ""%:log" VALUES ('twice', '[]')""",
        """DELETE FROM "odd ""%:log" WHERE line IS NULL""",
    )
    assert snapshot.changed() == ["notes", ODD, "tags", "users"]
    snapshot.restore()
    assert snapshot.changed() == []
    end_log(database)
    assert project.dump() == before
    assert project.sql("INSERT INTO users (name) VALUES ('next')", "SELECT max(id) FROM users") == [(4,)]


def test_a_snapshot_refuses_too_many_rows_and_unknown_tables(project):
    with pytest.raises(CrawlError, match="did you mean 'sessions'"):
        Snapshot.take(project.open(), ["sesions"])
    project.configure(database={"max_rows": 5})
    with pytest.raises(CrawlError, match=r"more than 5 rows.*database\.max_rows"):
        Snapshot.take(project.open())
