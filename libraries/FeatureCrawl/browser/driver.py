"""Starting the browser and opening tabs, through the Browser library instance that the suite imported."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from FeatureCrawl.browser.executable import FLAGS, find_axe, find_browser
from FeatureCrawl.browser.guard import Guard
from FeatureCrawl.browser.link import BrowserGone, Link
from FeatureCrawl.browser.tab import Tab
from FeatureCrawl.checks import words
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.config import Config, Options
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.redaction import redact, secret_from_env

VIEWPORT = {"width": 1400, "height": 1000}
_EXTENSION = Path(__file__).with_name("js") / "extension.js"
guarded_browsers: set[str] = set()


class Driver:
    """`watch` is told of each process that must not outlive the run. `private` is the run's private folder."""

    def __init__(
        self, library: Any, config: Config, options: Options, guard: Guard, private: Path, watch: Callable[[int], None]
    ) -> None:
        self.library, self.guard = library, guard
        self._config, self._options, self._private, self._watch = config, options, private, watch
        self._link = Link(guard.answer)
        self._browser = ""
        self.active: Tab | None = None
        self._adopted: dict[int, Tab] = {}
        self._settings = _settings(config, options, guard.rules.site)
        _keep_the_stub()
        library.init_js_extension(_EXTENSION)

    def new_tab(self, headers: dict[str, str]) -> Tab:
        """A tab in a new, guarded context, whose requests to the application's origin get `headers`."""
        try:
            if self._browser:
                self.library.switch_browser(self._browser)
            else:
                self._browser = self._launch()
                guarded_browsers.add(self._browser)
            context = self.library.new_context(viewport=VIEWPORT, ignoreHTTPSErrors=self._config.app.insecure_tls)
            tab = self._new_page(context)
        except (AssertionError, ConnectionError) as error:
            raise BrowserGone from error
        tab.send_headers(headers)
        return tab

    def warm_up(self) -> None:
        """Start the browser. It takes a page to guard it and to learn its processes."""
        if not self._browser:
            self.close_context(self.new_tab({}))

    def second_tab(self, first: Tab) -> Tab:
        self.activate(first)
        return self._new_page(first.context)

    def adopt(self) -> Tab:
        """The Browser library's current page, which the user's suite opened. It is watched, and not guarded."""
        try:
            found = self._attach(guarded=False)
        except AssertionError:
            raise RuntimeError("No page is open: call New Page or Go To first.") from None
        tab = self._adopted.setdefault(found["tab"], Tab(self._link, self.guard, found["tab"], found["scope"]))
        tab.forget_earlier_pages()
        return tab

    def activate(self, tab: Tab) -> None:
        """Make it the page that Browser keywords act on."""
        if tab is not self.active:
            try:
                self.library.switch_page(tab.page, context=tab.context, browser=self._browser)
            except (AssertionError, ConnectionError, ValueError) as error:
                raise BrowserGone from error
            self.active = tab

    def close_context(self, tab: Tab) -> None:
        self.active = None
        with suppress(AssertionError, ConnectionError, ValueError):
            self.library.close_context(tab.context, self._browser)

    def close(self) -> None:
        if self._browser:
            with suppress(AssertionError, ConnectionError, ValueError):
                self.library.close_browser(self._browser)
        self._browser = ""

    def _launch(self) -> str:
        # A session outlasts its test. A resource file's plain `Library  Browser` would close it with the test.
        self.library._auto_closing_level = type(self.library._auto_closing_level).MANUAL
        if variable := self._config.browser.remote_env:
            address = secret_from_env(variable, "the Playwright server's ws:// address")
            try:
                return str(self.library.connect_to_browser(address))
            except AssertionError:
                raise CrawlError(f"No Playwright server answers at the address in {variable}: start it.") from None
        # Browser has Playwright write a trace's working files, secrets and all, in its output folder.
        usual, type(self.library).traces_temp = type(self.library).traces_temp, self._private / "traces"
        try:
            browser = self.library.new_browser(
                headless=not self._options.headful,
                executablePath=find_browser(self._config.browser.executable, self._options.headful),
                args=FLAGS,
                reuse_existing=False,
                timeout=timedelta(seconds=60),
            )
            return str(browser)
        except AssertionError as error:
            cause = redact(str(error).partition("\n")[0])
            raise CrawlError(
                f"The browser did not start ({cause}): install Chrome or Chromium, or name it in FEATURECRAWL_BROWSER."
            ) from None
        finally:
            type(self.library).traces_temp = usual

    def _new_page(self, context: str) -> Tab:
        page = self.library.new_page()["page_id"]
        try:
            found = self._attach(guarded=True)
        except AssertionError as error:
            raise CrawlError(
                f"The write guard could not be set up ({error}): use a current Chrome or Chromium."
            ) from None
        for pid in filter(None, found.get("pids", ())):
            self._watch(pid)
        self.active = Tab(self._link, self.guard, found["tab"], found["scope"], context, page)
        return self.active

    def _attach(self, guarded: bool) -> dict[str, Any]:
        options = {**self._settings, "guarded": guarded, "local": guarded and not self._config.browser.remote_env}
        options["plugin"] = self._options.mutant if guarded else ""
        found: dict[str, Any] = self.library.call_js_keyword(
            "featurecrawlAttach",
            line={"port": self._link.port, "secret": self._link.secret},
            options=options,
            page=None,
            browser=None,
        )
        if not guarded:
            self.guard.modes.setdefault(found["scope"], Mode.WRITE)
        return found


@cache
def _keep_the_stub() -> None:
    """For each call to its Node, Browser builds a gRPC stub with all of its methods, which costs more than the call."""
    from Browser.generated import playwright_pb2_grpc as generated

    generated.PlaywrightStub = lru_cache(maxsize=8)(generated.PlaywrightStub)


@contextmanager
def own_library(private: Path) -> Iterator[Any]:
    """A Browser library for use outside Robot, which writes only in `private`."""
    from Browser import Browser

    Browser._output_dir = str(private)
    library = Browser()
    try:
        yield library
    finally:
        library.playwright.close()


def _settings(config: Config, options: Options, site: Site) -> dict[str, Any]:
    limits = config.limits
    return {
        "origins": site.origins,
        "insecureTls": config.app.insecure_tls,
        "axe": str(find_axe()),
        "loadMs": limits.load_seconds * 1000,
        "timerMs": limits.timer_seconds * 1000,
        "longPollMs": limits.long_poll_seconds * 1000,
        "answerBytes": limits.answer_mb * 1_000_000,
        "requestsPerSecond": config.audit.requests_per_second / (options.concurrency or 1) if options.audit else 0,
        "dismiss": config.walk.dismiss,
        "words": words.sources(),
        "selectors": {
            "menu": config.walk.menu,
            "records": config.walk.records,
            "refusal": config.signals.refusal,
            "errorPanel": config.signals.error_panel,
            "loggedIn": config.login.logged_in,
        },
    }
