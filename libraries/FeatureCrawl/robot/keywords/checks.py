"""Keywords that check the open page. They record findings and go on."""

from robot.api import logger

from FeatureCrawl.model.entries import PageId
from FeatureCrawl.model.observation import Fault
from FeatureCrawl.model.urls import as_name, route
from FeatureCrawl.robot.keywords.base import crawl_keyword
from FeatureCrawl.robot.keywords.journeys import JourneyKeywords
from FeatureCrawl.robot.keywords.walk import WalkKeywords
from FeatureCrawl.walk.edit import inspect_components, inspect_panels
from FeatureCrawl.walk.page import OpenPage
from FeatureCrawl.walk.tools import inspect_tools


class CheckKeywords(WalkKeywords, JourneyKeywords):
    @crawl_keyword("check")
    def check_page_health(self, *, persona: str = "", section: str = "") -> None:
        """Records the page's script errors, failed requests, API errors and error panels, and whether it is blank.

        Outside the walk it checks Browser's current page. ``persona`` and ``section`` then name it in finding ids.
        By default they are the config's first persona and the page's route.

        Example:
        | `New Page`          | ${URL}/orders |
        | `Check Page Health` | persona=editor |
        """
        if page := self._current_page(persona, section):
            page.check_health()
            page.search()

    @crawl_keyword("check")
    def check_posture(self, *, persona: str = "", section: str = "") -> None:
        """Records the page's axe violations, its use by keyboard, its fit on a phone, and its console errors.

        They count against the budgets in ``crawl_posture_budget.json``. The arguments are `Check Page Health`'s.

        Example:
        | `Check Posture` |
        """
        if page := self._current_page(persona, section):
            page.check_posture()

    @crawl_keyword("check")
    def check_components(self, *, persona: str = "", section: str = "") -> None:
        """Compares the fields of an edit page with the persona's grants, and opens its pickers in search of canaries.

        It needs ``components.selector``. The arguments are `Check Page Health`'s.

        Example:
        | `Check Components` |
        """
        if page := self._current_page(persona, section):
            inspect_components(page, self._parts.grants)

    @crawl_keyword("check")
    def check_inspector(self, *, persona: str = "", section: str = "") -> None:
        """Opens each inspector panel, and records those that fail or stay empty.

        It needs ``inspector.panel``. The arguments are `Check Page Health`'s.

        Example:
        | `Check Inspector` |
        """
        if page := self._current_page(persona, section):
            inspect_panels(page)

    @crawl_keyword("check")
    def check_tools(self, *, persona: str = "", section: str = "") -> None:
        """Records each tool that is offered without a grant, and opens each other one, once for each kind of page.

        It needs ``tools.selector``. The arguments are `Check Page Health`'s.

        Example:
        | `Check Tools` |
        """
        if page := self._current_page(persona, section):
            inspect_tools(page, self._parts.grants, self._parts.done.first, self._parts.options.audit)

    @crawl_keyword("check")
    def record_check(self, check: str, passed: bool, detail: str = "", *, persona: str = "", section: str = "") -> None:
        """Records a check of your own on the open page. Unless it ``passed``, it is a finding with this ``detail``.

        The finding goes through the ratchet like any other, under the id ``<persona>:<section>:<mode>:<check>``.

        Example:
        | ${count}=      | Get Element Count | h1 |
        | `Record Check` | one_heading | ${{ $count == 1 }} | The page has ${count} main headings. |
        """
        if not isinstance(passed, bool):
            raise TypeError(f"'passed' must be true or false, not '{passed}'.")
        if page := self._current_page(persona, section):
            check = ":".join(map(as_name, check.split(":", 1)))
            page.recorder.checked(page.page_id, [check])
            page.record([] if passed else [Fault(check, detail or "the check failed")])
            logger.info(f"The check {check} {'passed' if passed else 'failed'}.")

    @crawl_keyword("check")
    def record_finding(self, check: str, detail: str, *, persona: str = "", section: str = "") -> None:
        """Records a finding of your own on the open page: `Record Check` for one that has failed.

        Example:
        | `Record Finding` | draft_banner | The draft banner is still shown. |
        """
        self.record_check(check, False, detail, persona=persona, section=section)

    def _current_page(self, persona: str, section: str) -> OpenPage | None:
        """The walk's page, which is None where there is nothing to check, or else the page that Browser has open."""
        if self._section:
            return self._page
        parts, journey = self._parts, self._journey
        tab = journey.seat.tab if journey else parts.driver().adopt()
        tab.settle(scroll=True, may_be_empty=False)
        persona = persona or (journey.seat.session.name if journey else next(iter(parts.accounts.personas)))
        place = PageId(as_name(persona), as_name(section) or route(tab.seen.url), "area")
        tab.seen.asked = tab.seen.url
        if tab.seen.url.startswith("http"):
            parts.recorder.page(place, tab.seen.url, tab.seen.view.title, 0)
        return OpenPage(parts.visitor, parts.checks, tab, place)
