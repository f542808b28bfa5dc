"""A page with nothing on it."""

from collections.abc import Iterator

from FeatureCrawl.checks.registry import CheckedPage, check


@check("blank", after=("js_error", "error_panel"), means="The page is empty.", advice="Find out why nothing is drawn.")
def blank(page: CheckedPage) -> Iterator[str]:
    view = page.view
    empty = view.blank or (view.empty_main and view.texts.visible <= page.frame and not view.dialog)
    if empty and not (page.found or view.error_panel or view.refusal):
        yield "the page never stops loading" if view.loading else "nothing is drawn outside the navigation"
