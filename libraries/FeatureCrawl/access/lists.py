"""Comparing a list between personas, to find the records of other projects."""

import re
from dataclasses import dataclass
from functools import partial

from FeatureCrawl.discovery.lists import click_row, clickable_rows, linked_records
from FeatureCrawl.discovery.menu import Menus
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.store.shared import SharedValues

MOST_PAGES = 10
_PAGES = re.compile(r"[?&/](?:p|page|offset|start|cursor|after)[=/]\w", re.I)


@dataclass(frozen=True)
class Listing:
    """A list's records: by address, or for rows that open by click, by their text. `whole`: no page was left unread."""

    records: dict[str, str]
    by_click: bool = False
    whole: bool = True


@dataclass(frozen=True)
class Lists:
    """`rows` holds the address that a click on a row leads to. `most` is `limits.probes_per_list`."""

    visitor: Visitor
    menus: Menus
    rows: SharedValues[str]
    most: int

    def read(self, persona: str, url: str, pages: int = MOST_PAGES) -> Listing:
        records: dict[str, str] = {}
        waiting, read, whole, rules = [url], set[str](), True, self.visitor.rules
        while waiting and len(read) < pages:
            read.add(identity(address := waiting.pop(0)))
            if not (page := self.visitor.page(persona, address)) or not page.seen.loaded:
                return Listing(records, whole=False)
            view = page.seen.view
            if not (links := linked_records(rules, view, self.menus.of(persona).identities)) and not records:
                return Listing({row.text: row.text for row in clickable_rows(rules, view)}, True, not view.has_pager)
            records |= {identity(link.url): link.url for link in links}
            same_list = (one for one in view.links if path_of(one.url).startswith(path_of(view.url).split("/page/")[0]))
            more = dict.fromkeys(
                one.url for one in rules.safe(one for one in same_list if one.pager or _PAGES.search(one.url))
            )
            whole &= bool(more) or not view.has_pager
            waiting += [one for one in more if identity(one) not in read and one not in waiting]
        return Listing(records, whole=whole and not waiting)

    def foreign_records(self, subject: str | None, owner: str, url: str) -> list[str]:
        """Addresses of records that the owner's list holds and the subject's does not. With no subject, the first."""
        theirs, mine = self.read(owner, url, 1), self.read(subject, url, 1) if subject else Listing({})
        missing = [record for key, record in theirs.records.items() if key not in mine.records]
        if subject and missing and not mine.whole and not mine.by_click:
            mine = self.read(subject, url)
            missing = [record for record in missing if identity(record) not in mine.records]
        # The ends of a list are the likeliest to differ in project.
        count = self.most if subject else 1
        chosen = list(dict.fromkeys(missing[: count - count // 2] + missing[len(missing) - count // 2 :]))
        if theirs.by_click:
            chosen = [
                self.rows.once(partial(self._address_of_row, owner, url, text), owner, url, text) for text in chosen
            ]
        return list(filter(None, chosen))

    def _address_of_row(self, owner: str, url: str, text: str) -> str:
        if not (seen := self.visitor.visit(session := self.visitor.session(owner), Place(url))):
            return ""
        row = next((row for row in clickable_rows(self.visitor.rules, seen.view) if row.text == text), None)
        opened = click_row(session.tab, row) if row else None
        if not opened or identity(opened.url) == identity(seen.url):
            return ""
        # A client may put its own state after a semicolon. Without it the address is the same in every session.
        plain, values = opened.url.partition(";")[0], opened.view.texts.values
        page = self.visitor.page(owner, plain) if plain != opened.url else None
        return (
            plain if page and page.seen.view.texts.values & (values - seen.view.texts.values or values) else opened.url
        )


def may_be_their_own(mine: Listing, theirs: Listing, owner_is_unrestricted: bool) -> str:
    """Why a record's absence from the subject's list proves nothing, or ""."""
    if not mine.records:
        return "their list is empty"
    if not mine.whole:
        return "their list has more pages"
    extra = mine.records.keys() - theirs.records.keys()
    peers = not owner_is_unrestricted and extra == mine.records.keys()
    if not peers and (len(mine.records) >= len(theirs.records) or (owner_is_unrestricted and theirs.whole and extra)):
        return "the two lists are sorted or filtered differently"
    return ""
