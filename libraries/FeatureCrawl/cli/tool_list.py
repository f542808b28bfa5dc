"""`engineering/tools.toml`: what covers each of the application's tools."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from FeatureCrawl.config.base import Table, read_file
from FeatureCrawl.model.errors import suggest

LEDGER = "tools.toml"


class Cover(Table):
    journey: str = ""
    pending: str = ""
    grant_only: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(map(bool, (self.journey, self.pending, self.grant_only))) != 1:
            raise ValueError("give it exactly one of a journey, pending with a reason, and grant_only with a reason")
        return self


class Ledger(Table):
    tools: dict[str, Cover] = Field(default_factory=dict)


def read_ledger(engineering: Path) -> Ledger:
    return read_file(engineering / LEDGER, Ledger) if (engineering / LEDGER).exists() else Ledger()


def ledger_problems(
    ledger: Ledger, tools: Collection[str], complete: bool, built: Collection[str], pending: Collection[str]
) -> Iterator[str]:
    """`complete`: `tools` is every tool that the application has."""
    for tool in sorted(set(tools) - set(ledger.tools)):
        yield f"The tool '{tool}' is not in {LEDGER}: give it a journey, or pending or grant_only with a reason."
    for tool, cover in ledger.tools.items():
        if complete and tool not in tools:
            yield f"{LEDGER} lists '{tool}', which is no tool of the application; {suggest(tool, tools)}"
        if not cover.journey or cover.journey in built:
            continue
        named = f"The tool '{tool}' names the journey '{cover.journey}'"
        if cover.journey in pending:
            yield f"{named}, which is pending: build it, or list the tool as pending."
        else:
            yield f"{named}, which does not exist; {suggest(cover.journey, built)}"
