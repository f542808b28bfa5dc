"""What `featurecrawl init` learns from an address, with no browser: the home page and the login page."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin, urlsplit

import lxml.etree
import lxml.html

from FeatureCrawl.checks.danger import danger
from FeatureCrawl.checks.words import says
from FeatureCrawl.config import Config
from FeatureCrawl.environment.http import get
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.model.urls import address, origin
from FeatureCrawl.reading.page import read_page

MOST_REDIRECTS = 10
_LOGIN_PATH = re.compile(r"(?:/(?:accounts?|auth|users?))?/(?:log|sign)[-_]?(?:in|on)\b", re.I)


@dataclass(frozen=True)
class FirstLook:
    """`login` is empty if no form was seen, and `remark` then says why."""

    url: str
    home: str
    login: str = ""
    remark: str = ""


def look_at(url: str) -> FirstLook:
    config = Config.model_validate({"app": {"url": url}, "personas": {"visitor": {}}})
    site, landed = origin(url), url
    for _ in range(MOST_REDIRECTS):
        answer = get(config, landed, seconds=20)
        if not (300 <= answer.status < 400 and "location" in answer.headers):
            break
        if origin(landed := urljoin(landed, answer.headers["location"])) != site:
            return FirstLook(site, address(url), remark=f"Visitors are sent to {origin(landed)}.")
    else:
        raise CrawlError(f"{url} redirects more than {MOST_REDIRECTS} times: give the address of the login page.")
    if answer.status == 401 and answer.headers.get("www-authenticate", "").lower().startswith("basic"):
        return FirstLook(site, address(url), remark="It asks for HTTP basic auth: give each persona basic_auth = true.")
    if answer.status >= 400 and answer.status not in (401, 403):
        raise CrawlError(f"{landed} answers {answer.status}: give the address of the home page or the login page.")
    if not _has_login_form(answer):
        if linked := _linked_login(config, answer.text, landed):
            return FirstLook(site, address(url), linked)
        return FirstLook(site, address(url), remark="The page's HTML has no login form. A script may draw it.")
    page = urlsplit(landed)
    returns_to = [value for _, value in parse_qsl(page.query) if value.startswith("/") and not value.startswith("//")]
    home = address(url)
    if named := _LOGIN_PATH.search(urlsplit(url).path):
        home = returns_to[0] if returns_to else named.string[: named.start()] + "/"
    return FirstLook(site, home, page.path if returns_to else address(landed))


def _linked_login(config: Config, markup: str, page: str) -> str:
    """The address of the login form that a public home page links to, or ""."""
    for link in read_page(markup, page).links:
        is_harmless = origin(link.url) == origin(page) and not danger(link)
        if is_harmless and says("logs_in", link.label) and _has_login_form(get(config, link.url, seconds=20)):
            return address(link.url)
    return ""


def _has_login_form(answer: Exchange) -> bool:
    try:
        return bool(lxml.html.fromstring(answer.body).cssselect("input[type=password]"))
    except lxml.etree.LxmlError:
        return False
