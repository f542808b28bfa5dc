"""Which of the work a narrowed run does."""

from collections.abc import Iterable
from pathlib import Path

from FeatureCrawl.config import Options
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.model.urls import as_name, identity, matches
from FeatureCrawl.reports.json_report import read_report


class Selection:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._failed = red_work(Path(options.failed)) if options.failed else None

    @property
    def walks(self) -> bool:
        """Naming a journey, and no section, leaves the walk and the oracle out."""
        return not self._options.journey or bool(self._options.only)

    def wants_persona(self, persona: str) -> bool:
        named = not self._options.persona or persona in self._options.persona
        return named and (self._failed is None or any(persona == who for who, _ in self._failed))

    def wants(self, persona: str, section: str, url: str = "", title: str = "") -> bool:
        if not self.wants_persona(persona) or (self._failed is not None and (persona, section) not in self._failed):
            return False
        return not self._options.only or any(_names(word, section, url, title) for word in self._options.only)

    def why_not_journey(self, name: str, persona: str) -> str:
        options = self._options
        if options.audit:
            return "an audit runs no journey"
        if self._failed is not None:
            return "" if any(work == f"journey:{name}" for _, work in self._failed) else "it was not red"
        if options.journey:
            return "" if name in options.journey else "--journey names others"
        if options.no_journeys or options.only or options.max:
            return "the run is narrowed to pages"
        return "" if not persona or self.wants_persona(persona) else "--persona names others"

    def refuse_unknown(self, sections: Iterable[tuple[str, str, str]]) -> None:
        """Refuse a word of `--only` that names none of these (name, address, title). They are read only as needed."""
        unknown, names = list(self._options.only), set()
        remaining = iter(sections)
        while unknown and (section := next(remaining, None)):
            names.add(section[0])
            unknown = [word for word in unknown if not _names(word, *section)]
        if unknown:
            raise CrawlError(f"Unknown section '{unknown[0]}'; {suggest(unknown[0], names)}")


def report_in(folder: Path) -> Path:
    return folder if folder.suffix == ".json" else folder / "crawl_report.json"


def red_work(folder: Path) -> set[tuple[str, str]] | None:
    """The personas and sections that were red in the run whose reports are in `folder`."""
    if not (work := read_report(report_in(folder)).red_work):
        raise CrawlError(f"No page or journey was red in {folder}: run without --failed.")
    red = {(each.persona, each.section) for each in work}
    # An unseen canary, or the stage's own finding, shows only in a run of everything.
    return None if any(persona == "stage" or section.startswith("canary-") for persona, section in red) else red


def _names(word: str, section: str, url: str, title: str) -> bool:
    if section in (word, as_name(word)) or word.strip("/") == section.strip("/") or word.casefold() == title.casefold():
        return True
    return bool(url) and (identity(word) == identity(url) or ("*" in word and matches([word], url, "")))
