"""A login that a person makes in a window."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from FeatureCrawl.browser.driver import Driver
from FeatureCrawl.checks.gate import Mode
from FeatureCrawl.config import Config
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.urls import origin
from FeatureCrawl.sessions.credentials import standing_headers
from FeatureCrawl.sessions.in_address import AddressSession
from FeatureCrawl.sessions.login import LoginPage
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.sessions.signs import LoginSigns, must_load, which_page
from FeatureCrawl.store.shared import SharedValues


def log_in_by_hand(
    config: Config, name: str, driver: Driver, private: Path, wait: Callable[[], object]
) -> tuple[dict[str, Any], LoginPage]:
    """The session, once a copy of it has worked as it must in a run. `wait` returns when the person is done."""
    site, persona = driver.guard.rules.site, config.personas[name]
    home_url, page = site.url(config.app.home), LoginPage()
    signs = LoginSigns(site, home_url, lambda: page, config.signals.api_error)
    headers = standing_headers(config, persona.model_copy(update={"basic_auth": False}))
    logs_in = persona.model_copy(update={"storage_state": "by hand"})

    def new_session() -> Session:
        tab, bare_home = driver.new_tab(headers), SharedValues(private, bool)
        return Session(name, logs_in, tab, signs, bare_home, headers, in_address=AddressSession(site, str))

    theirs = new_session()
    tab = theirs.tab
    tab.answer_dialogs(accept=True)
    with tab.guard.allowing(tab.scope, Mode.WRITE):
        must_load(seen := tab.open(site.url(config.login.url or config.app.home), scroll=False))
        form, url, view = tab.login_form(), seen.url, seen.view
        # A field on a public home page may be there for its users too.
        asks = form["password"] is not None or which_page(url) != which_page(home_url)
        shape, opener = view.login_shape if asks else "", form["openerLabel"]
        wait()
        landed = tab.settle(patient=True)
        saved = theirs.saved()
    origins = frozenset(origin(answer.request.url) for answer in landed.exchanges if answer.top)
    page = LoginPage(url, shape, opener, origins, beside=asks and not shape)
    driver.guard.rules.login_origins |= origins
    driver.close_context(tab)
    copy = new_session()
    copy.restore(saved if site.owns(landed.url) else {**saved, "session": {}})
    if not copy.arrived(landed):
        raise CrawlError(
            f"The home page does not show a logged-in user with a copy of that session, so nothing was saved: "
            f"sign in until {home_url} shows, or set login.logged_in."
        )
    # The visit may have exchanged a token that works once.
    return copy.saved(), page
