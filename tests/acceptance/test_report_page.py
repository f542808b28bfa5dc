"""The HTML report in a real browser."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from Browser import Browser
from Browser.utils.data_types import ColorScheme, KeyAction, ScreenshotFileTypes, SelectAttribute, SupportedBrowsers
from FeatureCrawl.model.entries import About, Access, Blocked, Finding, Posture, Reach, Skipped, Unchecked
from support.recorded import HOSTILE, concluded, walked

SHOWN = "() => [...document.querySelectorAll('.finding:not([hidden])')].map(each => each.dataset.persona)"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("browser"))
        library = Browser()
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        library.new_browser(SupportedBrowsers.chromium, headless=True, executablePath=path)
        yield library
        library.close_browser("ALL")
        library.playwright.close()


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    browser.new_page()
    browser.take_screenshot(str(folder / "out/shot"), fileType=ScreenshotFileTypes.jpeg)
    concluded(
        folder,
        About(url=HOSTILE),
        *walked(3),
        Finding("editor", HOSTILE.replace(":", ""), "list", "js_error", HOSTILE, HOSTILE, HOSTILE, "shot.jpeg"),
        *(Finding("admin", f"s{n}", "list", "http:500", "The server failed") for n in range(6)),
        Posture("editor", "s0", "list", "keyboard", HOSTILE),
        Reach("admin", "section", HOSTILE),
        Reach("editor", "section", HOSTILE, read_only=True),
        *(
            Access("editor", each, "no_grant", "section", each, each, each)
            for each in ("served", "refused", "undecided")
        ),
        Skipped(HOSTILE, HOSTILE),
        Blocked("POST", HOSTILE, HOSTILE),
        Unchecked(HOSTILE, setting="tools"),
        files={"test_points.md": "C1\t<img src=x onerror=alert(1)>\n"},
    )
    return (folder / "out/crawl_report.html").as_uri()


def test_hostile_text_is_text_and_nothing_is_loaded(browser, address):
    browser.new_page(address)
    assert browser.get_title() == "FeatureCrawl: red"
    assert browser.evaluate_javascript(None, "() => [...document.images].map(i => i.src.slice(0, 15))") == [
        "data:image/jpeg"
    ]
    assert browser.evaluate_javascript(
        "img", "i => { i.loading = 'eager'; return i.decode().then(() => i.naturalWidth) }"
    )
    assert browser.evaluate_javascript(None, "() => performance.getEntriesByType('resource').length") == 0
    assert "<img src=x onerror=document.title='owned'> ${{6*7}}" in browser.get_text("id=findings")


def test_one_fault_is_one_group_and_the_filter_narrows(browser, address):
    browser.new_page(address)
    assert browser.get_element_count(".group") == 2
    browser.select_options_by("id=filter-persona", SelectAttribute.value, "admin")
    assert browser.evaluate_javascript(None, SHOWN) == ["admin"] * 6
    browser.type_text("id=filter-text", "S3")
    assert browser.get_text("id=shown") == "1 of 7 shown"
    browser.select_options_by("id=filter-check", SelectAttribute.value, "js_error")
    assert browser.evaluate_javascript(None, SHOWN) == []


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(246, 247, 249)"), ("dark", "rgb(17, 21, 28)")])
def test_it_is_accessible_on_a_phone(browser, address, scheme, paper):
    package = find_spec("axe_selenium_python") or find_spec("axe_playwright_python")
    axe = next(Path(package.origin).parent.rglob("axe.min.js")).read_text(encoding="utf-8")
    browser.new_context(colorScheme=ColorScheme[scheme], viewport={"width": 320, "height": 740})
    browser.new_page(address)
    browser.keyboard_key(KeyAction.press, "Tab")
    assert browser.get_text(":focus") == "Verdict"
    browser.evaluate_javascript(None, "() => document.querySelectorAll('details').forEach(each => each.open = true)")
    assert browser.get_style("body", "background-color") == paper
    assert browser.evaluate_javascript(None, "() => document.documentElement.scrollWidth") <= 320
    run_axe = f"async () => {{ {axe}\n; return (await axe.run()).violations.map(v => v.id + v.nodes[0].html) }}"
    assert browser.evaluate_javascript(None, run_axe) == []
    browser.click("nav >> text=Not checked")
    assert browser.evaluate_javascript("nav", "nav => scrollY > 0 && nav.getBoundingClientRect().top === 0")
