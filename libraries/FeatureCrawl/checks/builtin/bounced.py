"""An offered address that leads nowhere."""

from collections.abc import Iterator

from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.checks.words import says
from FeatureCrawl.model.observation import Fault, Observation, Site
from FeatureCrawl.model.urls import address, identity, path_of


@check(
    "bounced",
    means="An offered link lands on the home page instead of its own.",
    advice="Mend the link or its page, or do not offer it to this user.",
)
def bounced(page: CheckedPage) -> Iterator[Fault]:
    if page.home and lands_at_home(page.seen, page.home, page.site):
        yield Fault("bounced", f"{address(page.seen.asked)} lands on the home page", page.seen.asked)


def lands_at_home(seen: Observation, home: Observation, site: Site) -> bool:
    """Whether an address was opened, and gave the home page with no sign that it did anything."""
    asked, landed = path_of(seen.asked), path_of(seen.url)
    opened = any(one.top and path_of(one.request.url) == asked.partition("#")[0] for one in seen.exchanges[:5])
    if not (opened and seen.loaded) or identity(seen.url) == identity(seen.asked) or landed != path_of(home.url):
        return False
    # A section may lead on to its first page, which is also the home page.
    if asked in (path_of(home.asked), path_of(site.base)) or f"{landed}/".startswith(f"{asked.rstrip('/')}/"):
        return False
    if says("leads_home", identity(seen.asked).removeprefix(path_of(home.asked))):
        return False
    here, there = seen.view.texts, home.view.texts
    news = here.prose - there.prose
    if any(says("denies", text) or says("says_failure", text) for text in news):
        return True
    announces = len(here.prose) > len(there.prose)
    return not announces and len(here.visible & there.visible) >= 0.6 * max(len(here.visible), len(there.visible))
