"""Working through a menu whose items are not all links: they fold, load lazily, open on hover, or route by script.

Items are tried from the last to the first. What an item unfolds then comes after every item that is still to be
tried, so a label and its count from the top name an item for as long as it matters, also on a fresh page.
"""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

from FeatureCrawl.discovery.visitor import Visitor, take
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Observation, Stopped, View
from FeatureCrawl.model.place import Place, Step
from FeatureCrawl.model.urls import identity, path_of
from FeatureCrawl.sessions.session import Session

MOST_ITEMS = 1000
MOST_LEVELS = 8
# Up to this many links are hovered over in search of more. In a larger menu, only those that say they fold.
HOVERED_LINKS = 30
# More items than this at once may be the options of a picker. If the first few lead nowhere, the rest is left.
MANY_ITEMS = 30
FEW_ITEMS = 3
_TOGGLES_THE_MENU = re.compile(
    r"^(?:\W*|(?:toggle|open|close|collapse|hide|show) (?:the )?(?:main )?(?:menu|nav\w*|side ?bar))$", re.I
)


@dataclass(frozen=True)
class Found:
    """A link, or the page that a click led to. With `steps`, that page has no address of its own."""

    order: tuple[int, ...]
    control: Control
    steps: tuple[Step, ...] = ()


class Explorer:
    """The session's tab shows the home page when `explore` is called."""

    def __init__(self, visitor: Visitor, session: Session, most_loads: int) -> None:
        self._loads_left = most_loads
        self._visitor, self._rules, self._session, self._tab = visitor, visitor.rules, session, session.tab
        self.found: list[Found] = []
        self.skipped: list[tuple[str, str, str]] = []
        self.visits: list[Observation] = []
        self.revealed: set[str] = set()
        """The identities of the links that showed at some time."""
        self._known: set[Control] = set()
        self._blocked: list[Stopped] = []
        self._tried = self._led_somewhere = 0
        self._spoilt = False

    def explore(self) -> None:
        self._preferences = self._tab.storage.preferences()
        items = self._tab.menu_items()
        self._few_links = sum(bool(item.url) for item in items) <= HOVERED_LINKS
        self._note_links((), items)
        self._try_each((), (), items, range(len(items)))
        self._restore_preferences()
        self.found.sort(key=lambda found: found.order)

    def lines_to_pass(self) -> list[str]:
        """The `walk.reads` lines for items that seem to lead to pages: they post the page, or several post alike."""
        alike = Counter(path_of(stop.request.url) for stop in self._blocked)
        leading = (stop for stop in self._blocked if stop.type == "Document" or alike[path_of(stop.request.url)] > 2)
        return sorted({stop.rule for stop in leading})

    def _try_each(
        self, path: tuple[Step, ...], order: tuple[int, ...], items: tuple[Control, ...], new: range | list[int]
    ) -> None:
        listens = bool(new) and self._tab.listens_for("hover")
        buttons = [index for index in reversed(new) if not items[index].url]
        led_before, found_before, left = self._led_somewhere, len(self.found), set[int]()
        for index in reversed(new):
            item = items[index]
            if path and len(buttons) > MANY_ITEMS and index == buttons[FEW_ITEMS] and self._led_somewhere == led_before:
                left = set(buttons[FEW_ITEMS:])
                self.found[found_before:] = [found for found in self.found[found_before:] if not found.steps]
                why = (
                    f"this and {len(left) - 1} more like it are taken for options, as the first {FEW_ITEMS} led nowhere"
                )
                self.skipped.append((self._session.home_url, why, item.label))
            if index in left:
                continue
            nth = sum(other.label == item.label for other in items[:index])
            reason = self._rules.why_not(item)
            if item.url:
                actions = ["hover"] if (item.folds or (self._few_links and listens)) and not reason else []
            elif reason:
                actions, url = [], self._rules.site.url(item.target) if item.target else self._session.home_url
                self.skipped.append((url, reason, item.label))
            elif _TOGGLES_THE_MENU.match(item.label) and not item.folds and len(items) > HOVERED_LINKS:
                actions = []
            else:
                actions = ["hover", "click"] if not path or path[-1].action == "hover" or item.folds else ["click"]
            for action in actions:
                if self._try(path, (*order, index), Step(item.label, nth, action)):
                    break

    def _try(self, path: tuple[Step, ...], order: tuple[int, ...], step: Step) -> bool:
        """Take one step and follow what it unfolds. Gives whether it did anything."""
        self._tried += 1
        if self._tried > MOST_ITEMS:
            raise CrawlError(f"The menu has over {MOST_ITEMS} items to click: set walk.menu to the menu alone.")
        if (before := self._reach(path, step)) is None:
            if step.action == "click":
                why = (
                    "the menu item could not be reached again" if self._loads_left else "it is cut by limits.menu_loads"
                )
                self.skipped.append((self._session.home_url, why, step.label))
            return False
        was = self._tab.seen.view
        visit = self._tab.observe_anew()
        if not take(self._tab, step):
            return False
        self._keep(visit)
        view, after = visit.view, self._tab.menu_items()
        moved = _moved(was, view)
        menu_gone = not view.has_menu and (was.has_menu or moved)
        self._spoilt = bool(visit.failure or (view.dialog and view.dialog != was.dialog) or menu_gone)
        if step.action == "click" and (moved or visit.document or view.login_shape) and self._lost_session(visit, step):
            return True
        unfolded = _unfolded(before, after)
        # A time zone changes the page's clocks, and a page brings other words.
        words = ({re.sub(r"[\W\d]+|\b[A-Z]{1,5}\b", "", text) for text in one.texts.visible} for one in (view, was))
        shows_links = any(after[index].url for index in unfolded)
        self._led_somewhere += bool(moved or shows_links or set.difference(*words))
        if step.action == "click":
            self._note_click(
                path, order, step, visit, moved, changed=not unfolded and view.texts.visible != was.texts.visible
            )
        # A drawer is a dialog too. Its links are the menu's, but what its buttons confirm is unknown.
        linked = not (visit.document or visit.failure) and self._note_links(order, after)
        if visit.document or self._spoilt or len(path) >= MOST_LEVELS:
            self._spoilt = True
            return moved or linked
        self._try_each((*path, step), order, after, unfolded)
        return bool(moved or unfolded or linked)

    def _note_click(
        self, path: tuple[Step, ...], order: tuple[int, ...], step: Step, visit: Observation, moved: bool, changed: bool
    ) -> None:
        home = self._session.home_url
        refused = next((stop for stop in visit.stopped if stop.type == "Document"), None)
        download = visit.document if visit.document and not visit.document.is_html else None
        posts = [stop for stop in visit.stopped if stop.rule and stop.type != "Ping"]
        self._blocked += [stop for stop in posts if stop.type == "Document"] or ([] if moved or changed else posts[:1])
        if refused:
            self.skipped.append((refused.request.url, refused.reason, step.label))
        elif moved or download:
            url = visit.document.request.url if visit.document and (download or not visit.loaded) else visit.url
            self.found.append(Found(order, Control(url, step.label)))
        elif visit.popups:
            self.skipped.append((home, "it opens a new window", step.label))
        elif blocked := next((stop for stop in visit.stopped if stop.rule and stop.type != "Ping"), None):
            self.skipped.append(
                (blocked.request.url, f"it may write; if it only reads, add '{blocked.rule}' to walk.reads", step.label)
            )
        elif visit.view.dialog:
            self.skipped.append((home, "it opens a dialog, in which no button is clicked", step.label))
        elif changed or visit.errors:
            self.found.append(Found(order, Control(home, step.label), (*path, step)))

    def _note_links(self, order: tuple[int, ...], items: tuple[Control, ...]) -> bool:
        """Note the menu's links that are new, shown or not, each at the place of the last shown item before it."""
        places = {item.url: index for index, item in reversed(list(enumerate(items))) if item.url}
        links = [link for link in self._tab.seen.view.links if link.menu] + [item for item in items if item.url]
        self.revealed |= {identity(link.url) for link in links if link.shown}
        count, place = len(self.found), -1
        for number, link in enumerate(links):
            place = places.get(link.url, place)
            if (key := Control(link.url, method=link.method)) not in self._known:
                self._known.add(key)
                self.found.append(Found((*order, place, number), link))
        return len(self.found) > count

    def _reach(self, path: tuple[Step, ...], step: Step) -> tuple[Control, ...] | None:
        """The menu's items with this step's item among them: as the page is now, or else from a fresh one."""
        for fresh in (False, True):
            if fresh and not self._loads_left:
                return None
            if fresh:
                self._loads_left -= 1
                self._restore_preferences()
                self._visitor.visit(self._session, Place(self._session.home_url))
                self._spoilt = False
                for earlier in path:
                    take(self._tab, earlier)
            elif self._spoilt:
                continue
            items = self._tab.menu_items()
            if sum(item.label == step.label for item in items) > step.nth:
                return items
        return None

    def _lost_session(self, visit: Observation, step: Step) -> bool:
        if not self._session.seems_logged_out(visit, self._visitor.menu_is_found):
            return False
        alive = self._session.alive()
        self._spoilt = True
        if not alive:
            self.skipped.append((self._session.home_url, "it ends the session", step.label))
            self._visitor.logins.renew(self._session)
        return not alive

    def _keep(self, visit: Observation) -> None:
        self._visitor.recorder.stopped(visit.stopped)
        if not visit.document and identity(visit.asked) == identity(visit.url):
            self.visits.append(visit)

    def _restore_preferences(self) -> None:
        if self._rules.site.owns(self._tab.seen.view.url):
            self._tab.storage.restore_preferences(self._preferences)


def _moved(before: View, after: View) -> bool:
    """Whether the page is another. A jump to an anchor leaves it the same."""
    old, new = identity(before.url), identity(after.url)
    to_an_anchor = re.fullmatch(re.escape(old.partition("#")[0]) + r"(?:#[^/=!]*)?", new)
    return old != new and not (to_an_anchor and before.texts.visible == after.texts.visible)


def _unfolded(before: tuple[Control, ...], after: tuple[Control, ...]) -> list[int]:
    matcher = SequenceMatcher(None, [item.label for item in before], [item.label for item in after], autojunk=False)
    blocks = [range(start, end) for kind, _, _, start, end in matcher.get_opcodes() if kind in ("insert", "replace")]
    new: list[int] = []
    for block in blocks:
        # A child that is named like its parent comes after that parent.
        while block.stop < len(after) and after[block.start].label == after[block.stop].label:
            block = range(block.start + 1, block.stop + 1)
        new += block
    return new
