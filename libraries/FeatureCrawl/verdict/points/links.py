"""`test_points.toml`: what links each point to its evidence, and the files that evidence comes from."""

import datetime
import hashlib
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

from pydantic import BaseModel, ConfigDict, Field, model_validator

from FeatureCrawl.config.base import Table, read_file
from FeatureCrawl.model.errors import CrawlError


class Manual(Table):
    date: datetime.date
    note: str = Field(min_length=1)
    infrastructure: str = ""
    """The fingerprint of the infrastructure files on that date."""


class Link(Table):
    checks: tuple[str, ...] = ()
    """Globs of finding ids, or of check names."""
    junit: tuple[str, ...] = ()
    """Globs of JUnit cases, as `name` or `classname.name`."""
    manual: Manual | None = None
    gap: str = ""


class Links(Table):
    """Paths are relative to the folder above this file's: the one that holds the config."""

    junit_files: tuple[str, ...] = ()
    infrastructure: tuple[str, ...] = ()
    manual_days: int = Field(default=90, ge=1)
    points: dict[str, Link] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.junit_files and any(link.junit for link in self.points.values()):
            raise ValueError("a point names JUnit cases, but junit_files is empty; list the files that hold them")
        return self

    def fingerprint(self, root: Path) -> str:
        digest = hashlib.sha256()
        for name in sorted(self.infrastructure):
            try:
                digest.update(hashlib.sha256((root / name).read_bytes().replace(b"\r\n", b"\n")).digest())
            except OSError as error:
                raise CrawlError(
                    f"Cannot read the infrastructure file {root / name} ({error.strerror}): mend its path."
                ) from None
        return digest.hexdigest()[:12] if self.infrastructure else ""

    def junit_cases(self, root: Path) -> list[tuple[str, str, str]]:
        """Class name, name and status. A file that is not there belongs to a suite that has not run."""
        cases = []
        for path in (root / name for name in self.junit_files if (root / name).is_file()):
            try:
                tree = ElementTree.parse(path)
            except (ElementTree.ParseError, OSError) as error:
                raise CrawlError(f"{path} is not a JUnit file ({error}): run its suite again.") from None
            for case in tree.iterfind(".//{*}testcase"):
                parts = {child.tag.rpartition("}")[2] for child in case}
                status = "FAIL" if parts & {"failure", "error"} else "SKIP" if "skipped" in parts else "PASS"
                cases.append((case.get("classname", ""), case.get("name", ""), status))
        return cases


class Mutant(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: str
    outcome: str
    caught_by: str | None = Field(default=None, alias="caughtBy")


class _Campaign(BaseModel):
    model_config = ConfigDict(defer_build=True)

    mutants: tuple[Mutant, ...] = ()


def read_links(checklist: Path) -> Links:
    path = checklist.with_suffix(".toml")
    return read_file(path, Links) if path.exists() else Links()


def killed_mutants(out: Path) -> list[Mutant]:
    paths = (folder / "mutation_report.json" for folder in (out, out / "mutants"))
    campaigns = (read_file(path, _Campaign) for path in paths if path.is_file())
    return [mutant for campaign in campaigns for mutant in campaign.mutants if mutant.outcome == "killed"]
