"""Every keyword, command and option is documented."""

import click
import pytest
from FeatureCrawl.cli import main
from robot.libdocpkg import LibraryDocumentation
from support.crawling import ROOT

OWN_PAGES = {"run": "ci.md", "mutate": "mutation.md"}


def test_every_keyword_has_documentation_with_an_example_that_calls_it():
    keywords = LibraryDocumentation("FeatureCrawl").keywords
    assert len(keywords) > 40
    parts = {keyword.name: keyword.doc.partition("Example:") for keyword in keywords}
    assert [name for name, (said, _, example) in parts.items() if not said or name.lower() not in example.lower()] == []


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_the_manual_has_each_command_with_its_options(name):
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    (section,) = [part for part in manual.split("\n## ") if part.startswith(f"`{name}")]
    section += (ROOT / "docs" / OWN_PAGES[name]).read_text(encoding="utf-8") if name in OWN_PAGES else ""
    parameters = main.get_command(click.Context(main), name).params
    flags = [one.opts[0] for one in parameters if isinstance(one, click.Option) and one.opts[0] != "--config"]
    assert [flag for flag in flags if f"`{flag}" not in section] == []
