"""What an observation says of whether its persona is logged in."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import urljoin

from FeatureCrawl.checks.api import api_error, error_texts
from FeatureCrawl.checks.reads import call_names
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Observation, Site, View
from FeatureCrawl.model.urls import family, origin, path_of
from FeatureCrawl.sessions.login import LoginPage

_NAMES_A_LOGIN = re.compile(r"log.?[io]n|sign.?[io]n|auth|session", re.I)
_NO_SESSION = re.compile(
    r"unauthenticated|not.?(?:logged|authenticated|signed)|(?:log.?in|auth\w*).?required"
    r"|(?:session|token).?(?:has )?(?:expired|invalid)|(?:no|invalid|expired).?(?:session|token)",
    re.I,
)


@dataclass(frozen=True)
class LoginSigns:
    """`login_page` gives what is known of the login so far. `api_error` is that setting of `[signals]`."""

    site: Site
    home_url: str
    login_page: Callable[[], LoginPage] = LoginPage
    api_error: str | None = None

    def shows_login(self, seen: Observation) -> bool:
        """Whether a visit ended on the login form."""
        known, view = self.login_page(), seen.view
        elsewhere = not self.site.owns(seen.url) and origin(seen.url) in known.origins
        if known.beside and (self.is_login_url(seen.url) or (known.frame and known.frame in view.frames)):
            return True
        if known.shape:
            return elsewhere or view.login_shape == known.shape
        # No worker has seen the form: a password field with at most a username beside it will do.
        fields = [word for word in view.login_shape.split() if ":" in word]
        plain_form = len(fields) <= 2 and view.login_shape.count("password:") == 1 and not view.has_menu
        return elsewhere or plain_form or (bool(view.login_shape) and self.is_login_url(seen.url))

    def is_login_url(self, url: str) -> bool:
        return self._holds_the_login([url])

    def has_way_in(self, view: View) -> bool:
        opener = self.login_page().opener
        opens = any(link.shown and link.label == opener != "" for link in view.links)
        return opens or self._holds_the_login(link.url for link in view.links)

    def _holds_the_login(self, urls: Iterable[str]) -> bool:
        if not (form_page := self.login_page().url):
            return False
        return (form := which_page(form_page)) != which_page(self.home_url) and form in map(which_page, urls)

    def refused_calls(self, seen: Observation) -> set[str]:
        """Some frameworks answer 403 to a call without a session."""
        return {
            " ".join([path_of(call.request.url), *call_names(call.request)])
            for call in seen.api_calls
            if self.asks_for_login(call) or (call.status == 403 and self.site.owns(call.request.url))
        }

    def asks_for_login(self, answer: Exchange) -> bool:
        if answer.redirects:
            return self.is_login_url(urljoin(answer.request.url, answer.headers["location"]))
        check = api_error(answer, self.api_error)
        return answer.status == 401 or bool(check and _NO_SESSION.search(" ".join([check, *error_texts(answer)])))


def which_page(url: str) -> tuple[str, ...]:
    """The path and, where one script serves many pages, what chooses among them. Not where the login returns to."""
    path, query = path_of(url), family(url).partition("#")[0].partition("?")[2]
    if _NAMES_A_LOGIN.search(path):
        return (path,)
    pairs = [pair for pair in query.split("&") if not re.fullmatch(r"(?:\w+=(?:(?:/|http).*)?)?", pair)]
    return path, *([pair for pair in pairs if not pair.startswith("id=")] or pairs)


def must_load(seen: Observation) -> None:
    if "ERR_CERT" in seen.failure:
        raise CrawlError(f"The certificate of {seen.asked} is not trusted: set app.insecure_tls = true to accept it.")
    if seen.status in (502, 503, 504):
        raise CrawlError(f"The application's server answers {seen.status}: see its log, and check that it is running.")
    if seen.failure and not seen.document:
        raise CrawlError(f"The application does not answer at {seen.asked} ({seen.failure}): check that it is running.")
