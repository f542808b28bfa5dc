"""An offered address that leads nowhere."""

import re
from collections.abc import Iterator

from FeatureCrawl.checks.registry import CheckedPage, check
from FeatureCrawl.checks.words import pattern, says
from FeatureCrawl.model.observation import Fault, Observation, Site
from FeatureCrawl.model.urls import address, family, identity, path_of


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
    asked, landed, start = family(seen.asked), family(seen.url), family(home.asked)
    document = path_of(seen.asked.partition("#")[0])
    opened = any(one.top and path_of(one.request.url) == document for one in seen.exchanges[:5])
    if not (opened and seen.loaded) or landed != family(home.url) or asked in (landed, start, family(site.base)):
        return False
    # A section may lead on to its first page, which is also the home page.
    if landed.startswith(f"{asked}/"):
        return False
    name = identity(seen.asked).removeprefix(path_of(home.asked))
    other_words = re.sub(r"\.\w{2,4}\b|\?\w+=|[\W_]", "", pattern("names_home").sub("", name))
    if says("leads_home", name) or not other_words:
        return False
    here, there = seen.view.texts, home.view.texts
    news = here.prose - there.prose
    if any(says("denies", text) or says("says_failure", text) for text in news):
        return True
    announces = len(here.prose) > len(there.prose)
    return not announces and len(here.visible & there.visible) >= 0.6 * max(len(here.visible), len(there.visible))
