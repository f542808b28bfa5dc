import json

import pytest
from FeatureCrawl.config import Config, Options, base, find_config, load_config
from FeatureCrawl.config.json_schema import SHIPPED, schema_text
from FeatureCrawl.model.errors import CrawlError
from support.crawling import ROOT

APP = '[app]\nurl = "http://127.0.0.1:8000/shop"\n'
PERSONA = '[personas."rédactrice"]\nusername = "zoë"\npassword_env = "PASSWORD"\n'
CLEAN = APP + PERSONA


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        (path := tmp_path / "featurecrawl.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path)

    return write_and_load


@pytest.mark.parametrize(
    "saved", ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("/shop", "/shop/"), CLEAN.rstrip()]
)
def test_an_ordinary_form_gives_the_same_config(load, saved):
    assert load(saved) == load(CLEAN)
    assert load(saved).personas["rédactrice"].username == "zoë"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.encode("utf-16"), "is not UTF-8 text"),
        (CLEAN.encode("cp1252"), "is not UTF-8 text"),
        (CLEAN.replace('"zoë"', "“zoë”"), "is not valid TOML: Invalid value (at line 4"),
        ("", "the key 'app' is missing"),
        (APP, "the key 'personas' is missing"),
        (CLEAN.replace("[app]", "[ap]"), "unknown key 'ap'; did you mean 'app'?"),
        (CLEAN + "never_see = []", "unknown key 'personas.rédactrice.never_see'; did you mean 'never_sees'?"),
        (CLEAN + 'password = "hunter22"', "did you mean 'password_env'?"),
        (CLEAN + 'never_sees = "budget"', "'personas.rédactrice.never_sees': write it as a list, in square brackets"),
        ("app = 1\n" + PERSONA, "'app': write it as a table"),
        (CLEAN.replace("http://", ""), "is not a web address; write it as http://host:port"),
        (CLEAN.replace("http://", "http://zoe:hunter22@"), "the address holds a login"),
        (CLEAN + '[[ignore]]\ncheck = "leak"\nreason = "x"', "'leak' cannot be ignored"),
        (CLEAN + '[[ignore]]\ncheck = "http:405"', "the key 'ignore[1].reason' is missing"),
        (CLEAN + '[[ignore]]\ncheck = "http:405"\nreason = " "', "'ignore[1].reason': it is empty; fill it in"),
        (CLEAN + '[walk]\nreads = ["/api/query"]', "write it like 'POST /api/query'"),
        (CLEAN + '[signals]\napi_error = "a["', "is not a JMESPath expression"),
        (CLEAN + '[journeys]\npersona = "redactrice"', "did you mean 'rédactrice'?"),
        (CLEAN + '[personas.twin]\nusername = "Zoë"', "share one account"),
        (CLEAN + "x = " + "[" * 5000, "is nested too deeply"),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "bytes",
)
def test_a_fault_is_one_sentence_that_names_it(load, content, words):
    with pytest.raises(CrawlError) as refusal:
        load(content)
    said = str(refusal.value)
    assert words in said
    assert "featurecrawl.toml" in said
    assert "\n" not in said
    assert "hunter22" not in said


def test_a_file_over_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(base, "MAX_FILE_BYTES", 10)
    with pytest.raises(CrawlError, match="is larger than"):
        load(CLEAN)


def test_the_nearest_config_above_is_found(load, tmp_path):
    (inner := tmp_path / "a/b").mkdir(parents=True)
    with pytest.raises(CrawlError, match="featurecrawl init URL"):
        find_config(inner)
    assert load(CLEAN).path == find_config(inner)


def test_options_survive_the_trip_through_robot_variables():
    options = Options(persona=("a", "b c"), max=3, shard=(2, 3), no_journeys=True, as_=("zoë",), entity="a:b, c")
    assert Options.parse(options.variables().get) == options


@pytest.mark.parametrize(
    ("name", "value"), [("MAX", "0"), ("SHARD", "0/2"), ("URL", "shop"), ("UPDATE", "flase"), ("ONLY", " , ")]
)
def test_a_bad_option_is_refused(name, value):
    with pytest.raises(CrawlError, match=f"--{name.lower()}"):
        Options.parse({name: value}.get)


def test_the_shipped_schema_is_current():
    assert SHIPPED.read_text(encoding="utf-8") == schema_text(), "Run: python -m FeatureCrawl.config.json_schema"


def test_every_key_is_described_in_the_schema_and_in_the_manual():
    manual = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    sections = {part.partition("\n")[0]: part for part in manual.split("\n## ")}
    for table in json.loads(schema_text())["$defs"].values():
        keys = table["properties"]
        assert all("description" in key for key in keys.values()), table["title"]
        assert any(all(f"| `{key}` |" in text for key in keys) for text in sections.values()), table["title"]
    assert all(any(name in heading for heading in sections) for name in Config.model_fields)
