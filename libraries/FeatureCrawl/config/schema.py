"""The tables and keys of `featurecrawl.toml`."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PrivateAttr, field_validator, model_validator

from FeatureCrawl.config.base import JmesPath, Table
from FeatureCrawl.config.forms import Forms
from FeatureCrawl.config.rules import RequestRule
from FeatureCrawl.config.stage import Database, Server
from FeatureCrawl.model.coverage import Depth
from FeatureCrawl.model.entries import ANONYMOUS
from FeatureCrawl.model.errors import suggest

Level = Literal[0, 1, 2]
Text = Annotated[str, Field(min_length=1)]
UNIGNORABLE = re.compile(
    r"leak|no_grant|other_project_record|project_filter|tool_deeplink|api_read|api_write|access_gained|crash|undecided"
    r"|field_write|rights_kept"
)


def web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password:
        raise ValueError("the address holds a login; put that in the variable named by app.basic_auth_env")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"'{url}' is not a web address; write it as http://host:port")
    return url.rstrip("/")


def _rule(line: str) -> str:
    RequestRule.parse(line)
    return line


WebAddress = Annotated[str, AfterValidator(web_address)]
Rule = Annotated[str, AfterValidator(_rule)]


class App(Table):
    """The application."""

    url: WebAddress
    """Its address, with any path prefix. With `[server]`, a free port replaces the one given here."""
    home: str = "/"
    """Where the menu is read."""
    health: str | None = None
    """An address that answers 2xx when the application is up."""
    public: list[str] = []
    """Globs of what a logged-out visitor may open."""
    origins: list[WebAddress] = []
    """Other origins that are part of the application, such as its API. Their errors count."""
    trusted_hosts: list[str] = []
    """Hosts other than loopback that may be crawled outside audit mode."""
    disposable: bool = False
    """The server that this run starts holds throwaway data: journeys may write with no `[database]`, and no replay."""
    insecure_tls: bool = False
    """Accept a self-signed certificate."""
    headers_env: dict[str, str] = {}
    """Header name → the environment variable with its value. Sent to the application's origin only."""
    basic_auth_env: str | None = None
    """The environment variable that holds `user:password` for HTTP basic auth."""
    adapter: str | None = None
    """`file.py:Class` or `package.module:Class`."""
    adapter_options: dict[str, str] = {}
    """Settings that the adapter reads."""


class Step(Table):
    """One login step: `fill` with a `value`, `click`, or `wait_for`."""

    fill: str | None = None
    """A field's selector."""
    value: str = ""
    """What to type. `{username}`, `{password}` and `{totp}` are filled in."""
    click: str | None = None
    """The selector of something to click."""
    wait_for: str | None = None
    """The selector of something that must appear."""

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if sum(map(bool, (self.fill, self.click, self.wait_for))) != 1:
            raise ValueError("give a step exactly one of fill, click and wait_for")
        return self


class Login(Table):
    """How personas log in and out."""

    url: str | None = None
    """The login page. Default: wherever the home page sends a visitor."""
    username_field: str | None = None
    """Selector, when the field is not found by itself."""
    password_field: str | None = None
    """Selector, when the field is not found by itself."""
    totp_field: str | None = None
    """Selector, when the field is not found by itself."""
    submit: str | None = None
    """Selector, when the button is not found by itself."""
    logged_in: str | None = None
    """Selector of something on the home page that only a logged-in user gets."""
    steps: list[Step] = []
    """Explicit steps, in place of finding the form."""
    keyword: str | None = None
    """A Robot keyword of your own that logs in. It gets the persona's name, the username and the password."""
    after: str | None = None
    """A Robot keyword of your own to run after each login. It gets the persona's name."""
    logout: list[str] = []
    """The selectors to click, in order, on the home page, to log out."""
    upkeep: list[Rule] = []
    """Requests that log in or keep a session alive, written like `walk.reads`."""

    @field_validator("logout", mode="before")
    @classmethod
    def _one_or_more(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Walk(Table):
    """What is opened."""

    reach: Depth | None = None
    """`menu`, `browse`, `controls` or `writes`. Default: as saved, else `controls` on test data, else `browse`."""
    menu: str | None = None
    """Selector of the menu. Default: the page's navigation landmarks."""
    records: str | None = None
    """Selector of a list's record links or rows, when they are not found by themselves."""
    skip: list[Text] = []
    """Globs of addresses that are never requested."""
    skip_labels: list[Text] = []
    """Globs of labels that are never pressed."""
    safe: list[Text] = []
    """Globs of addresses that only read, although they look like an action or nothing shows that they read."""
    reads: list[Rule] = []
    """Requests that only read although they are not GET: `METHOD /glob`, then any `field=glob` tests of the body."""
    dismiss: list[Text] = []
    """Selectors to click whenever they show, such as a cookie banner's button."""
    depth: int = Field(default=0, ge=0, le=10)
    """How many links to follow from each menu page."""
    also: list[Text] = []
    """More addresses to walk. One that ends in `.xml` is read as a sitemap."""
    routes: list[Text] = []
    """Files or addresses that list routes: OpenAPI, `rails routes`, `flask routes`, or one `METHOD /path` a line."""
    records_per_route: int = Field(default=1, ge=1)
    """How many addresses of one route, such as `/orders/{id}`, are opened."""


class Signals(Table):
    """How the application says that something went wrong."""

    refusal: str | None = None
    """Selector of an in-page refusal."""
    error_panel: str | None = None
    """Selector of an in-page error."""
    api_error: JmesPath | None = None
    """Gives an error code, or nothing, from `{status, body}` of an API answer. It replaces the default rules."""


class Ignore(Table):
    """Noise: counted, never a finding."""

    check: Text
    """Glob of the check, such as `http:405` or `api:*`."""
    url: str = "*"
    """Glob of the failing request's address, or of the page's."""
    match: str = ""
    """Text that the detail must hold."""
    reason: Text
    """Why this is noise."""

    @field_validator("check")
    @classmethod
    def _may_be_ignored(cls, check: str) -> str:
        if UNIGNORABLE.fullmatch(check.partition(":")[0]):
            raise ValueError(f"'{check}' cannot be ignored; list the finding in engineering/known_findings.toml")
        return check


class Posture(Table):
    """Accessibility, keyboard and narrow screens."""

    impact: Literal["minor", "moderate", "serious", "critical"] = "critical"
    """The least axe impact that counts."""
    widths: list[Annotated[int, Field(ge=200, le=4000)]] = [360]
    """Screen widths to try, each 740 pixels high."""


class Components(Table):
    """The fields of an edit page."""

    selector: Text
    """Matches each component."""
    name: str = "data-name"
    """The attribute with its name. Without it, the name of its first input."""
    kind: str = "data-kind"
    """The attribute with its kind. Without it, the type of its first input."""
    level: str = "data-level"
    """The attribute with the level at which it is shown. Without it, 2 if it takes input and else 1."""
    error: str | None = None
    """Selector of an error inside a component. Default: `signals.error_panel`."""
    pickers: str | None = None
    """Selector of pickers to open, on top of comboboxes and autocompletes."""


class Inspector(Table):
    """The folding panels beside a record."""

    panel: Text
    """Matches each panel."""
    toggle: str = "summary, [aria-expanded]"
    """Matches what opens a panel, inside it."""


class Tools(Table):
    """Actions that open a dialog or a window."""

    selector: Text
    """Matches each control that opens a tool."""
    name: str = "data-tool"
    """The attribute with the tool's name."""
    dialog: str = "dialog[open], [role=dialog]"
    """Selector of an open tool."""
    links: dict[str, str] = {}
    """Tool → its deep link."""


class Permissions(Table):
    """Expectations read from the suite database. Each query may use `:username`."""

    sections_sql: str | None = None
    """Rows of (section, level)."""
    fields_sql: str | None = None
    """Rows of (section, component, level)."""
    tools_sql: str | None = None
    """Rows of (tool), for each granted one."""
    records_sql: str | None = None
    """Rows of (section, address, own), where own is true for the persona's records and false for foreign ones."""


class Journeys(Table):
    """The packaged session journeys."""

    persona: str | None = None
    """Who runs them. Default: the last persona that logs in with a password."""
    private_page: str | None = None
    """A page that sends a logged-out visitor to log in. Default: the first such page of the menu."""


class Audit(Table):
    """Audit mode."""

    entity_url: str | None = None
    """The page that names the installation. Default: `app.health`."""
    entity_selector: str | None = None
    """CSS selector of the element on that page whose text is the name."""
    entity_header: str | None = None
    """The answer header that holds the name."""
    requests_per_second: float = Field(default=10, gt=0)
    """The pace of requests to the application."""


class Limits(Table):
    """What ends a wait, or a runaway crawl."""

    pages: int = Field(default=5000, ge=1)
    """The most pages in a run."""
    minutes: float = Field(default=120, gt=0)
    """The longest run."""
    answer_mb: float = Field(default=50, gt=0)
    """The largest answer."""
    load_seconds: float = Field(default=60, gt=0)
    """How long a page may take to load."""
    timer_seconds: float = Field(default=1.5, ge=0)
    """A page's timers are awaited if they are no longer than this."""
    long_poll_seconds: float = Field(default=5, gt=0)
    """How long a drawn page's unanswered request is awaited."""
    menu_loads: int = Field(default=100, ge=1)
    """How often the home page is loaded afresh to read one persona's menu."""
    probes_per_list: int = Field(default=100, ge=1)
    """How many addresses of one route are sent as everyone, for each set of personas who are offered them."""
    probes_at_once: int = Field(default=6, ge=1, le=64)
    """How many probes a worker sends at the same time."""
    probes_per_second: float = Field(default=0, ge=0)
    """The pace of probes, over all workers. 0 is no limit. An audit keeps to `audit.requests_per_second`."""
    list_pages: int = Field(default=50, ge=1)
    """How many pages of a list are read to learn that a record is not in it."""
    routes: int = Field(default=300, ge=1)
    """How many routes beyond the menu each persona opens."""
    presses: int = Field(default=80, ge=1)
    """How many controls are pressed on one route."""
    steps: int = Field(default=4, ge=1)
    """How many presses may follow each other, as in a tab, its dialog, and that dialog's list."""
    like_controls: int = Field(default=12, ge=3)
    """Of up to this many like controls, options or records, each is used. Of more, the first two and the last."""


class Browser(Table):
    """The browser."""

    executable: str | None = None
    """Chrome or Chromium. `FEATURECRAWL_BROWSER` in the environment wins. Default: the first on PATH."""
    remote_env: str | None = None
    """The environment variable with the `ws://` address of a Playwright server to use instead."""


class Persona(Table):
    """A user that the crawl acts as."""

    username: str | None = None
    """Without it the persona does not log in."""
    password_env: str | None = None
    """The environment variable with the password. A user from `database.cast` needs none."""
    totp_env: str | None = None
    """The environment variable with the TOTP secret: an `otpauth://` URI, or base32 text."""
    storage_state: str | None = None
    """A file from `featurecrawl login`, or a Playwright storage state, to start from in place of logging in."""
    headers_env: dict[str, str] = {}
    """Like `app.headers_env`, for this persona."""
    basic_auth: bool = False
    """Log in by HTTP basic auth with the username and password."""
    unrestricted: bool = False
    """May see everything: this persona shows what there is to get, and is never probed."""
    never_sees: list[Annotated[str, Field(min_length=3)]] = []
    """Canaries: texts that must be in no answer."""
    refused: list[Text] = []
    """Addresses that must be refused, on top of what is inferred."""
    allowed: list[Text] = []
    """Globs of addresses that are not in this persona's menu, yet theirs to open."""
    sections: dict[str, Level] = {}
    """Section → the level that this persona has on it."""
    fields: dict[str, dict[str, Level]] = {}
    """Section → component → level."""
    tools: list[str] | None = None
    """Every tool that is granted."""

    @property
    def logs_in(self) -> bool:
        return bool(self.username or self.storage_state or self.headers_env)


class Config(Table):
    """featurecrawl.toml. Paths are relative to the file."""

    app: App
    server: Server | None = None
    database: Database | None = None
    login: Login = Login()
    walk: Walk = Walk()
    forms: Forms = Forms()
    signals: Signals = Signals()
    ignore: list[Ignore] = []
    posture: Posture = Posture()
    components: Components | None = None
    inspector: Inspector | None = None
    tools: Tools | None = None
    permissions: Permissions = Permissions()
    journeys: Journeys = Journeys()
    audit: Audit = Audit()
    limits: Limits = Limits()
    browser: Browser = Browser()
    personas: dict[str, Persona] = Field(min_length=1)

    _path: Path = PrivateAttr(default=Path("featurecrawl.toml"))

    @property
    def path(self) -> Path:
        return self._path

    @property
    def folder(self) -> Path:
        return self._path.parent

    def secrets(self) -> list[str]:
        """Every secret that the config names, to be masked whether or not a process comes to use it."""
        variables = [self.app.basic_auth_env, self.browser.remote_env, *self.app.headers_env.values()]
        for persona in self.personas.values():
            variables += [persona.password_env, persona.totp_env, *persona.headers_env.values()]
        return [os.environ.get(variable, "") for variable in variables if variable]

    @property
    def engineering(self) -> Path:
        return self.folder / "engineering"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        accounts: dict[str, str] = {}
        for name, persona in self.personas.items():
            if not re.fullmatch(r"[^:,\s]+( [^:,\s]+)*", name) or name == "stage":
                raise ValueError(f"'{name}' cannot name a persona; choose a name with no colon or comma")
            if name == ANONYMOUS and persona.logs_in:
                raise ValueError(f"'{ANONYMOUS}' is the logged-out visitor; give the persona that logs in another name")
            if persona.password_env and not persona.username:
                raise ValueError(f"the persona '{name}' has a password_env but no username; add one")
            if persona.username and (other := accounts.setdefault(persona.username.casefold(), name)) != name:
                raise ValueError(f"the personas '{other}' and '{name}' share one account; give each its own username")
        if (runner := self.journeys.persona) and runner not in self.personas:
            raise ValueError(
                f"'journeys.persona' names the unknown persona '{runner}'; {suggest(runner, self.personas)}"
            )
        for name in (name for request in self.forms.requests for name in request.allowed):
            if name not in self.personas:
                raise ValueError(f"'forms.requests' names the unknown persona '{name}'; {suggest(name, self.personas)}")
        if self.app.disposable and not self.server:
            raise ValueError("'app.disposable' is only for a server that the run starts; add a [server] table")
        if any(self.permissions.model_dump().values()) and not self.database:
            raise ValueError("[permissions] is read from the suite database; add a [database] table")
        return self
