"""An offered link that answers 200 with the application's page for a missing address."""

from collections.abc import Iterator

from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.model.observation import Fault, Texts
from FeatureCrawl.model.urls import NO_SUCH_PAGE, address


@check(
    "dead_link",
    after=("error_text", "blank", "bounced"),
    means="An offered link leads to the page for a missing address.",
    advice="Mend the link, or do not offer it to this user.",
)
def dead_link(page: CheckedPage) -> Iterator[Fault]:
    if page.missing and page.seen.loaded and not page.found and _says_the_same(page.view.texts, page.missing):
        url = page.seen.asked
        yield Fault("dead_link", f"{address(url)} shows the page for a missing address", url)


def _says_the_same(texts: Texts, missing: Texts) -> bool:
    """But for the address, which that page may repeat."""
    repeats = sum(NO_SUCH_PAGE in text for text in missing.visible)
    return max(len(texts.visible - missing.visible), len(missing.visible - texts.visible)) <= repeats
