"""Comparing a list between personas, to find the records of other projects."""

import re
from dataclasses import dataclass
from functools import partial

from FeatureCrawl.discovery.lists import click_row, clickable_rows, linked_records
from FeatureCrawl.discovery.menu import menu_of
from FeatureCrawl.discovery.visitor import open_page, safe_links, sight_of
from FeatureCrawl.model.observation import View
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.robot.parts import Worker

MOST_PAGES = 10
_PAGES = re.compile(r"[?&/](?:p|page|offset|start|cursor|after)[=/]\w", re.I)


@dataclass(frozen=True)
class Listing:
    """A list's records: by address, or for rows that open by click, by their text. `whole`: no page was left unread."""

    records: dict[str, str]
    by_click: bool = False
    whole: bool = True


def listing(worker: Worker, persona: str, url: str, pages: int = 1) -> Listing:
    """Read up to `pages` pages of a list."""
    records: dict[str, str] = {}
    waiting, read, whole = [url], set[str](), True
    while waiting and len(read) < pages:
        read.add(identity(page := waiting.pop(0)))
        if not (sight := sight_of(worker, persona, page)) or not sight.visit.loaded:
            return Listing(records, whole=False)
        view = sight.visit.view
        if not (links := linked_records(worker, view, menu_of(worker, persona).identities)) and not records:
            return Listing({row.text: row.text for row in clickable_rows(worker, view)}, True, not view.has_pager)
        records |= {identity(link.url): link.url for link in links}
        more = _further_pages(worker, view)
        whole &= bool(more) or not view.has_pager
        waiting += [one for one in more if identity(one) not in read and one not in waiting]
    return Listing(records, whole=whole and not waiting)


def _further_pages(worker: Worker, view: View) -> list[str]:
    same_list = (link for link in view.links if path_of(link.url).startswith(path_of(view.url).split("/page/")[0]))
    paging = (link for link in same_list if link.pager or _PAGES.search(link.url))
    return list(dict.fromkeys(link.url for link in safe_links(worker, paging)))


def foreign_records(worker: Worker, subject: str | None, owner: str, url: str) -> list[str]:
    """Addresses of records that the owner's list holds and the subject's does not. With no subject, the first."""
    theirs = listing(worker, owner, url)
    mine = listing(worker, subject, url) if subject else Listing({})
    missing = [record for key, record in theirs.records.items() if key not in mine.records]
    if subject and missing and not mine.whole and not mine.by_click:
        mine = listing(worker, subject, url, MOST_PAGES)
        missing = [record for record in missing if identity(record) not in mine.records]
    # The ends of a list are the likeliest to differ in project.
    count = worker.config.limits.probes_per_list if subject else 1
    chosen = (
        list(dict.fromkeys(missing[: count - count // 2] + missing[len(missing) - count // 2 :])) if missing else []
    )
    if not theirs.by_click:
        return chosen
    addresses = (
        worker.shared.once(f"row {owner} {url} {text}", partial(_address_of_row, worker, owner, url, text))
        for text in chosen
    )
    return [address for address in addresses if address]


def may_be_their_own(worker: Worker, subject: str, owner: str, url: str) -> str:
    """Why a record's absence from the subject's list proves nothing, or ""."""
    mine, theirs = listing(worker, subject, url, MOST_PAGES), listing(worker, owner, url, MOST_PAGES)
    if not mine.records:
        return "their list is empty"
    if not mine.whole:
        return "their list has more pages"
    extra = mine.records.keys() - theirs.records.keys()
    unrestricted = worker.persona(owner).unrestricted
    peers = not unrestricted and extra == mine.records.keys()
    if not peers and (len(mine.records) >= len(theirs.records) or (unrestricted and theirs.whole and extra)):
        return "the two lists are sorted or filtered differently"
    return ""


def _address_of_row(worker: Worker, owner: str, url: str, text: str) -> str:
    session = worker.session(owner)
    if not (visit := open_page(session, url)):
        return ""
    row = next((row for row in clickable_rows(worker, visit.view) if row.text == text), None)
    opened = click_row(session, row) if row else None
    if not opened or identity(opened.url) == identity(visit.url):
        return ""
    # A client may put its own state after a semicolon. Without it the address is the same in every session.
    if (plain := opened.url.partition(";")[0]) != opened.url:
        sight = sight_of(worker, owner, plain)
        if sight and sight.visit.view.texts.values & (
            opened.view.texts.values - visit.view.texts.values or opened.view.texts.values
        ):
            return plain
    return opened.url
