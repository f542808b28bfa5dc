"""Real runs on the help desk, and a browser in which to read their reports."""

from datetime import timedelta

import pytest
from Browser import Browser
from Browser.utils.data_types import SupportedBrowsers
from FeatureCrawl.browser.executable import find_browser
from support.crawling import crawl
from support.helpdesk import helpdesk, helpdesk_config
from support.reader import Reader


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("browser"))
        library = Browser(timeout=timedelta(minutes=1))
        library.new_browser(SupportedBrowsers.chromium, headless=True, executablePath=find_browser() or None)
        yield library
        library.close_browser("ALL")
        library.playwright.close()


@pytest.fixture
def reader(browser):
    yield Reader(browser)
    browser.close_context("ALL")


@pytest.fixture(scope="module")
def site():
    with helpdesk() as site:
        yield site


@pytest.fixture(scope="module")
def red(site, tmp_path_factory):
    return crawl(helpdesk_config(tmp_path_factory.mktemp("red"), site), "--no-journeys", "--reach", "controls")
