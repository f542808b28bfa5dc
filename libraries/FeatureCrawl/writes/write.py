"""A write that somebody made lawfully, the records that it can be aimed at, and what it is called."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.checks.reads import call_names, method_of
from FeatureCrawl.model.database import Change
from FeatureCrawl.model.forms import Form
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import as_name, route
from FeatureCrawl.writes.bodies import Files, pairs_of
from FeatureCrawl.writes.marks import MARK, marks_in

_NAMES_AN_OPERATION = re.compile(r"(?!hx-|sec-|.*override).*(?:operation|action|command|target|-op$)")


@dataclass(frozen=True, eq=False)
class Write:
    """`typed` holds what the persona put in, by field. `name` is what its findings are called by.

    `earlier` holds the answers that its page had got, each to a request with no credential, and `stores` the
    login's cookies and storage: its tokens came from those. `origin` is the section that `--only` needs to repeat it.
    """

    persona: str
    section: str
    place: Place
    request: Request
    name: str
    form: Form = field(default_factory=lambda: Form(""))
    typed: Mapping[str, str] = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    files: Files = None
    earlier: tuple[Exchange, ...] = field(default=(), repr=False)
    stores: Mapping[str, str] = field(default_factory=dict, repr=False)
    origin: str = ""

    @cached_property
    def marks(self) -> frozenset[str]:
        """Those of its own. A choice may name a record by the mark that it was made with."""
        return marks_in(*self.typed.values()) - marks_in(*(field.options for field in self.form.fields))

    @cached_property
    def target(self) -> "Target":
        """The write as it was made."""
        return Target(self, self.request, self.place, self.persona)


@dataclass(frozen=True, eq=False)
class Target:
    """A write as the page at `place` offers it to `owner`."""

    write: Write
    request: Request
    place: Place
    owner: str


def call_route(request: Request) -> str:
    """A write's name, with no record's data in it."""
    address = re.sub(rf"[^/=]*{MARK.pattern}[^/?&#]*", "{id}", route(request.url), flags=re.I)
    return " ".join([request.method, address, *(call_names(request) or _operations(request))[:1]])


def mode_of(name: str) -> str:
    """A write's faults have an id of their own, as in `editor:orders:POST/orders/{id}:api_write`."""
    return as_name(name.replace(" ", "", 1).replace(" ", ">"))


def meant_method(request: Request) -> str:
    """A form can only POST, so it may name the method that it means."""
    return dict(pairs_of(request)).get("_method", "").upper() or method_of(request)


def path_route(request: Request, routes: Routes) -> str:
    return routes.name(request).removeprefix(f"{request.method}@")


def handler_of(request: Request, routes: Routes) -> str:
    """Equal for writes that the same code of the server takes."""
    path = path_route(request, routes)
    return " ".join([meant_method(request), path, *(name for name in _operations(request) if name not in path)])


def _operations(request: Request) -> list[str]:
    return [f"{name}={value}" for name, value in sorted(request.headers.items()) if _NAMES_AN_OPERATION.fullmatch(name)]
