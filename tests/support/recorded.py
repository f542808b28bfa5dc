"""Runs built from model data, for tests of the verdict and the reports."""

import json

from click.testing import CliRunner
from FeatureCrawl.cli import main
from FeatureCrawl.config import load_config
from FeatureCrawl.model.entries import Checked, Page
from FeatureCrawl.reports.conclude import conclude
from FeatureCrawl.store.record import FILE_NAME, Record

HOSTILE = "</script><img src=x onerror=document.title='owned'> ${{6*7}} `[a](//b)`\x1b[2J\n::error::x ##[group]y"


def walked(count, persona="editor"):
    pages = [Page(persona, f"s{n}", "list", f"http://127.0.0.1/s{n}", seconds=n / 100) for n in range(count)]
    return [*pages, *(Checked(page.persona, page.section, "list", "js_error") for page in pages)]


def project(folder, files=None):
    (folder / "engineering").mkdir(exist_ok=True)
    for name, text in (files or {}).items():
        (folder / "engineering" / name).write_text(text, encoding="utf-8")
    path = folder / "featurecrawl.toml"
    path.write_text('[app]\nurl = "http://127.0.0.1:1"\n[personas.editor]\n')
    return load_config(path)


def recorded(out, *entries):
    out.mkdir(exist_ok=True)
    (out / FILE_NAME).unlink(missing_ok=True)
    with Record(out / FILE_NAME) as record:
        record.add(*entries)
    return out / FILE_NAME


def cli(folder, *words, typed=None):
    """Run a command on the project and the run in this folder."""
    where = ["--config", str(folder / "featurecrawl.toml"), "--out", str(folder / "out")]
    return CliRunner().invoke(main, [*words, *where], input=typed, catch_exceptions=False)


def concluded(folder, *entries, files=None, out="out"):
    """Conclude a run of these entries, and return its JSON report."""
    conclude(project(folder, files), recorded(folder / out, *entries), folder / out)
    return json.loads((folder / out / "crawl_report.json").read_text(encoding="utf-8"))
