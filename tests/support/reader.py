"""Reading a report in the browser, as a person does."""

from Browser.utils.data_types import ColorScheme, KeyAction, SelectAttribute
from FeatureCrawl.browser.executable import find_axe


class Reader:
    def __init__(self, browser):
        self.browser = browser
        self.click, self.text, self.type = browser.click, browser.get_text, browser.type_text

    def open(self, out, place="", width=1200, scheme="light", file="crawl_report.html"):
        self.browser.new_context(colorScheme=ColorScheme[scheme], viewport={"width": width, "height": 740})
        self.browser.new_page((out / file).as_uri() + place)
        return self

    @property
    def place(self):
        return self.ask("location.hash")

    def ask(self, expression):
        return self.browser.evaluate_javascript(None, f"async () => {expression}")

    def each(self, selector, value="each.textContent.replace(/\\s+/g, ' ').trim()"):
        """Of those that no filter hides."""
        shown = f"[...document.querySelectorAll({selector!r})].filter(each => !each.closest('[hidden]'))"
        return self.ask(f"{shown}.map(each => {value})")

    @property
    def findings(self):
        return sorted(self.each(".finding", "each.dataset.id"))

    def facts(self, within):
        return dict(zip(self.each(f"{within} dt"), self.each(f"{within} dd"), strict=True))

    def choose(self, name, value):
        self.browser.select_options_by(f"[name={name}]", SelectAttribute.value, value)

    def press(self, *keys):
        for key in keys:
            self.browser.keyboard_key(KeyAction.press, key)

    def row(self, name):
        return self.each(f'tr[data-row="{name}"] td', "each.firstChild.textContent")

    def bar(self, within):
        """How full it is drawn, in per cent."""
        return self.each(f"{within} .bar", "Math.round(100 * each.firstChild.offsetWidth / each.offsetWidth)")

    def violations(self):
        axe = find_axe().read_text(encoding="utf-8")
        return self.ask(f"{{ {axe}\n; return (await axe.run()).violations.map(v => v.id + v.nodes[0].html) }}")
