"""Every check: its name, what it needs, what it means and what to do. A check registers itself in a file of its own."""

import importlib
import pkgutil
import re
import runpy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from FeatureCrawl.config import Config
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Fault, Observation, Site, Texts, View

OWN_FOLDER = "checks"


class Needs(Enum):
    """What a check judges. The first three run on every page of the crawl."""

    ANSWER = "a page's answer, however it came"
    PAGE = "a page that loaded"
    POSTURE = "a page that was measured"
    PARTS = "a selector for a part of the page"
    ACCESS = "what another persona gets"
    DATABASE = "the suite database"


class Harm(Enum):
    """What a check's fault does. Reports list faults in this order, under these titles."""

    WRITE = "Forbidden changes"
    LEAK = "Open to the wrong user"
    DATA = "Lost or changed data"
    BROKEN = "Broken pages and tasks"
    DOUBT = "Not decided"
    QUALITY = "Page quality"


_USUAL_HARM = {Needs.ACCESS: Harm.LEAK, Needs.DATABASE: Harm.DATA, Needs.POSTURE: Harm.QUALITY}


@dataclass
class CheckedPage:
    """What a check is given. `frame` holds the home page's texts, and `found` the faults of earlier checks.

    `home` is the persona's home page, where this page was offered to them. `missing` holds the texts of the page
    for an address that does not exist, where that answers 200.
    """

    seen: Observation
    site: Site
    config: Config
    persona: str = ""
    frame: frozenset[str] = frozenset()
    found: list[Fault] = field(default_factory=list)
    home: Observation | None = None
    missing: Texts | None = None

    @property
    def view(self) -> View:
        return self.seen.view

    @property
    def exchanges(self) -> list[Exchange]:
        return [exchange for exchange in self.seen.exchanges if not exchange.stale]


Judge = Callable[[CheckedPage], Iterable[Fault | str]]


@dataclass
class Check:
    """It runs `after` the checks whose faults may explain its own. `setting` is the config key that turns it on."""

    name: str
    needs: Needs
    means: str
    advice: str
    after: tuple[str, ...] = ()
    setting: str = ""
    harm: Harm = Harm.BROKEN
    judge: Judge | None = None

    def __call__(self, judge: Judge) -> Judge:
        self.judge = judge
        return judge


_checks: dict[str, Check] = {}


def check(
    name: str,
    *,
    means: str,
    advice: str,
    needs: Needs = Needs.PAGE,
    after: tuple[str, ...] = (),
    setting: str = "",
    harm: Harm | None = None,
) -> Check:
    """Register a check. Put it above a function that yields a `Fault`, or a sentence, for each fault of a page."""
    if name in _checks or not re.fullmatch(r"\w+", name):
        raise ValueError(f"'{name}' is taken, or is not one word")
    harm = harm or _USUAL_HARM.get(needs, Harm.BROKEN)
    return _checks.setdefault(name, Check(name, needs, means, advice, after, setting, harm))


def checks(*needs: Needs) -> list[Check]:
    """The checks with one of these needs, or all, in the order in which they run."""
    _load_builtin()
    order = TopologicalSorter({name: one.after for name, one in _checks.items()}).static_order()
    return [_checks[name] for name in order if name in _checks and (not needs or _checks[name].needs in needs)]


def check_named(name: str) -> Check | None:
    """`http:500` belongs to `http`. A check from `Record Check` has no entry."""
    _load_builtin()
    return _checks.get(name.partition(":")[0])


@cache
def load_own_checks(engineering: Path) -> None:
    _load_builtin()
    for path in sorted((engineering / OWN_FOLDER).glob("*.py")):
        try:
            if not path.name.startswith(("test_", "conftest", ".")):
                runpy.run_path(str(path))
        except Exception as error:
            raise CrawlError(f"Cannot load the check in {path} ({type(error).__name__}: {error}): mend it.") from None


@cache
def _load_builtin() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("builtin"))]):
        importlib.import_module(f"{__package__}.builtin.{module.name}")
