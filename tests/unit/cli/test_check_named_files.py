"""`featurecrawl check` reads what the config names."""

import shutil
import sys

import pytest
import tomlkit
from click.testing import CliRunner
from FeatureCrawl.cli import main
from FeatureCrawl.cli.sql_syntax import syntax_fault
from support.crawling import ROOT, run

FILES = {
    "featurecrawl.toml": tomlkit.dumps(
        {
            "app": {"url": "http://127.0.0.1:8000"},
            "walk": {"routes": ["routes.txt", "/api/schema/"]},
            "database": {"url": "sqlite:///app.db", "cast": "cast.toml", "password_hasher": "own_hashing:make"},
            "personas": {"editor": {"username": "editor", "refused": ["/admin"], "storage_state": "editor.json"}},
        }
    ),
    "routes.txt": "GET /jobs/:id\n",
    "cast.toml": '[[users]]\npassword = "{hash:editor}"\n',
    "own_hashing.py": "def make(password):\n    return password[::-1]\n",
    "editor.json": '{"cookies": []}',
}
ADAPTER = "from FeatureCrawl.adapters import Adapter\nclass Own(Adapter):\n    pass\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    def changed(*changes, **more):
        files = FILES | more
        for name, old, new in changes:
            assert old in files[name]
            files[name] = files[name].replace(old, new)
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        arguments = ["check", "--config", str(tmp_path / "featurecrawl.toml")]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield changed
    for module in ("own_hashing", "own_adapter"):
        sys.modules.pop(module, None)


@pytest.mark.parametrize("hasher", ["own_hashing:make", "own_hashing.py:make", "own_hashing.make"])
def test_sound_files_pass_and_are_named(check, hasher):
    done = check(("featurecrawl.toml", "own_hashing:make", hasher))
    assert done.exit_code == 0, done.output
    assert "1 route in routes.txt, not /api/schema/, which only a run fetches, editor.json, the hasher" in done.output


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("featurecrawl.toml", "routes.txt", "rutes.txt", "rutes.txt (No such file"),
        ("featurecrawl.toml", "/api/schema/", "https://elsewhere.example/a", "is outside the application"),
        ("featurecrawl.toml", "cast.toml", "gone.sql", "gone.sql: No such file"),
        ("featurecrawl.toml", "sqlite:///", "oracle://", "The database URL cannot be used"),
        ("featurecrawl.toml", "own_hashing:", "no_hashing:", "No module named 'no_hashing'"),
        ("featurecrawl.toml", ":make", ":mkae", "no attribute 'mkae'"),
        ("featurecrawl.toml", ":make", "", "is no function"),
        ("featurecrawl.toml", ":make", ":make()", "names no function"),
        ("featurecrawl.toml", 'password_hasher = "own_hashing:make"', "", "set database.password_hasher"),
        ("own_hashing.py", "):", ")", "SyntaxError"),
        ("own_hashing.py", "(password)", "(password, salt)", "TypeError"),
        ("routes.txt", ":id\n", ":id\njobs", "'jobs' is not a path"),
        ("cast.toml", "]]", "]", "is not valid TOML"),
        ("cast.toml", "[[users]]", "[users]", "write it as a list"),
        ("cast.toml", "editor", "editr", "did you mean 'editor'?"),
        ("editor.json", "cookies", "biscuits", "is not a storage state"),
    ],
)
def test_each_fault_is_named_once(check, name, old, new, words):
    done = check((name, old, new))
    assert (done.exit_code, done.output.count(words)) == (2, 1), done.output


def test_a_cast_of_sql_is_parsed(check):
    script = "INSERT INTO users VALUES ('{hash:editor}');\nINSERT INTO notes VALUS (1);\n"
    done = check(("featurecrawl.toml", "cast.toml", "cast.sql"), **{"cast.sql": script})
    assert done.exit_code == 2
    assert 'near "VALUS": syntax error in the statement that ends in line 2' in done.output


@pytest.mark.parametrize(("first_line", "code"), [("raise RuntimeError('Not set up')", 0), ("import no_hashing", 2)])
def test_a_hasher_may_need_what_its_adapter_sets_up(check, first_line, code):
    adapter = ("featurecrawl.toml", "[app]", '[app]\nadapter = "own_adapter:Own"')
    done = check(adapter, ("own_hashing.py", "def", f"{first_line}\ndef"), **{"own_adapter.py": ADAPTER})
    assert done.exit_code == code, done.output


def test_the_django_example_passes_with_no_database(tmp_path):
    example = shutil.copytree(ROOT / "examples/django", tmp_path / "django", ignore=shutil.ignore_patterns("var"))
    done = run("featurecrawl", "check", cwd=example / "with_adapter")
    assert (done.code, "the hasher" in done.said) == (0, True), done.said


@pytest.mark.parametrize(
    ("scheme", "script", "fault"),
    [
        ("sqlite", "-- it's\nINSERT INTO [a(] VALUES ('\\', ';');\n/* ( */ -- end", ""),
        ("sqlite", "CREATE TRIGGER t AFTER INSERT ON a BEGIN DELETE FROM b; END;", ""),
        ("sqlite", "INSERT INTO a VALUES (1)\nINSERT INTO a VALUES (2)", 'near "INSERT"'),
        ("postgres", "INSERT INTO a OVERRIDING SYSTEM VALUE VALUES (E'it\\'s', $x$it's ($x$, '\\');", ""),
        ("postgresql", "SELECT 1;\nINSERT INTO a VALUES ('O'Neil');", "the ' in line 2"),
        ("mariadb", "# it's\nINSERT INTO `a(` VALUES ('it\\'s');", ""),
        ("mysql", "INSERT INTO a VALUES (1;\nINSERT INTO a VALUES (2);", "the ( in line 1"),
        ("", "INSERT INTO a VALUES ('it\\'s');", ""),
        ("", "INSERT INTO a VALUES (1));", "the ) in line 1"),
    ],
)
def test_sql_is_read_in_its_dialect(scheme, script, fault):
    found = syntax_fault(script, scheme)
    assert (bool(found), fault in found) == (bool(fault), True), found


def test_no_statement_of_the_cast_is_run(tmp_path):
    assert syntax_fault(f"ATTACH '{tmp_path}/a.db' AS a; VACUUM INTO '{tmp_path}/b.db';", "sqlite") == ""
    assert not list(tmp_path.iterdir())
