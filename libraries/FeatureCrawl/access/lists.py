"""Comparing a list between personas, to find the records of other projects."""

import re
from dataclasses import dataclass, replace
from functools import partial

from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.lists import OpenedRow, click_row, clickable_rows, linked_records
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
    """`ended` holds the lists that were paged through."""

    visitor: Visitor
    menus: Menus
    ended: SharedValues[Listing]
    limits: Limits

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

    def read_to_end(self, persona: str, url: str) -> Listing:
        """Turn the pages as a user does, up to `limits.list_pages`."""
        if (linked := self.read(persona, url, min(MOST_PAGES, self.limits.list_pages))).whole:
            return linked
        turned = self.ended.once(partial(self._turn_pages, persona, url), persona, identity(url))
        return replace(turned, records=linked.records | turned.records)

    def _turn_pages(self, persona: str, url: str) -> Listing:
        rules, menu = self.visitor.rules, self.menus.of(persona).identities
        seen = self.visitor.visit(session := self.visitor.session(persona), Place(url))
        records: dict[str, str] = {}
        by_click = bool(seen) and not linked_records(rules, session.tab.seen.view, menu)
        for number in range(2, self.limits.list_pages + 2):
            if not seen or not seen.loaded or any(call.status >= 400 for call in seen.api_calls if number > 2):
                break
            rows = {row.text: row.text for row in clickable_rows(rules, seen.view) if by_click}
            rows |= {identity(link.url): link.url for link in linked_records(rules, seen.view, menu)}
            if number > 2 and rows.keys() <= records.keys():
                return Listing(records, by_click, whole=not any(stop.type != "Ping" for stop in seen.stopped))
            records |= rows
            if not (control := session.tab.next_page(number)):
                return Listing(records, by_click)
            seen = session.tab.observe_anew()
            if rules.why_not(control) or not session.tab.press(control.handle):
                break
        return Listing(records, by_click, whole=False)

    def foreign_records(self, subject: str | None, owner: str, url: str) -> list[str]:
        """Addresses of records that the owner's list holds and the subject's does not. With no subject, the first.

        A row that opens at no address of its own gives "".
        """
        theirs, mine = self.read(owner, url, 1), self.read(subject, url, 1) if subject else Listing({})
        if subject and theirs.records.keys() - mine.records.keys() and not mine.whole:
            mine = self.read_to_end(subject, url)
        missing = [record for key, record in theirs.records.items() if key not in mine.records]
        # The ends of a list are the likeliest to differ in project.
        count = self.limits.probes_per_list if subject else 1
        chosen = list(dict.fromkeys(missing[: count - count // 2] + missing[len(missing) - count // 2 :]))
        return [self._address_of_row(owner, url, text) for text in chosen] if theirs.by_click else chosen

    def _address_of_row(self, owner: str, url: str, text: str) -> str:
        opened = self.visitor.rows.once(partial(self._click, owner, url, text), owner, identity(url), text)
        # A client may put its own state after a semicolon. Without it the address is the same in every session.
        plain = opened.url.partition(";")[0]
        page = self.visitor.page(owner, plain) if plain != opened.url else None
        return plain if page and page.seen.view.texts.values & opened.values else opened.url

    def _click(self, owner: str, url: str, text: str) -> OpenedRow:
        if not (seen := self.visitor.visit(session := self.visitor.session(owner), Place(url))):
            return OpenedRow()
        row = next((row for row in clickable_rows(self.visitor.rules, seen.view) if row.text == text), None)
        return OpenedRow.of(seen, click_row(session.tab, row) if row else None)


def may_be_their_own(mine: Listing, theirs: Listing, owner_is_unrestricted: bool) -> str:
    """Why a record's absence from the subject's whole list proves nothing, or ""."""
    if not mine.records or not theirs.whole:
        return ""
    extra = mine.records.keys() - theirs.records.keys()
    peers = not owner_is_unrestricted and extra == mine.records.keys()
    if not peers and (len(mine.records) >= len(theirs.records) or (owner_is_unrestricted and extra)):
        return "the two lists are sorted or filtered differently"
    return ""
