"""Noting what a page, or a state of it, offers while the tab shows it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from FeatureCrawl.browser.link import PageTrouble
from FeatureCrawl.checks.danger import SESSION_ENDS, logs_out
from FeatureCrawl.checks.parties import unlisted_api
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.discovery.choice import MAY_WRITE, Choice, Press, choose, word_from
from FeatureCrawl.discovery.node import Node
from FeatureCrawl.discovery.sights import is_by_script, links_in_the_markup, note_calls, note_links
from FeatureCrawl.discovery.visitor import Visitor
from FeatureCrawl.model.coverage import Countable, Depth
from FeatureCrawl.model.forms import Drawn
from FeatureCrawl.model.observation import Control, Observation
from FeatureCrawl.model.offers import Pressable, SectionNotes, State
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.sight import SeenControl, Sight
from FeatureCrawl.sessions.session import Session


@dataclass
class Notes:
    """With `every_link`, a page's sight holds the links of its markup too: nothing reads that over HTTP."""

    visitor: Visitor
    session: Session
    noted: SectionNotes
    limits: Limits
    reach: Depth
    every_link: bool = False
    _written: list[Link] = field(default_factory=list)
    _drawn: set[str] = field(default_factory=set)

    def page(
        self, place: Place, mode: str, seen: Observation, records: Iterable[Control] = (), opened_from: str = ""
    ) -> Node | None:
        """None if it cannot be read."""
        sight = Sight(place.url, mode, opened_from=opened_from, has_pager=_has_a_pager_without_links(seen))
        if not seen.loaded or seen.view.refusal or self.session.is_sent_to_login(seen):
            return None
        try:
            node = Node(place, seen.asked, mode, seen, self.session.tab.offers())
            self._written, texts = links_in_the_markup(seen)
            sight.by_script = is_by_script(seen.view.texts, texts)
            written = [] if self.every_link else self._written
            note_links(sight, written, self.session.tab.as_markup(), seen.url, records)
            self._drawn = {link.url for link in sight.links}
        except PageTrouble as trouble:
            self.visitor.recorder.skipped(seen.asked, f"its controls and links could not be read ({trouble})")
            return None
        choice = self.choose(node.controls, seen)
        reasons = [*((press, "") for press in choice.presses), *choice.left]
        sight.controls = [
            SeenControl(press.control.key, press.counted_as, why, press.control.around) for press, why in reasons
        ]
        sight.assets = [answer.request.url for answer in seen.exchanges if answer.type in ("Script", "Stylesheet")]
        self._keep(sight, seen)
        self.add_state(node)
        return node

    def state(self, node: Node, led_to: Iterable[Link] = ()) -> None:
        """The tab shows what a press has brought."""
        way, first = tuple(node.mode.split(">")[1:]) or ("row",), node.first_step
        sight = Sight(node.page, node.mode, way, first.key if first else "")
        if node.offers.new_links and node.seen.loaded and not node.passing:
            written = links_in_the_markup(node.seen)[0] if node.seen.document else self._written
            note_links(sight, written, self.session.tab.as_markup(), node.seen.url)
            sight.links = [link for link in sight.links if link.url not in self._drawn]
        opens = not node.seen.document and not any(step.action in ("ask", "select") for step in node.place.steps)
        new = any(control.key not in node.known for control in node.controls)
        sight.brings_controls = opens and (new or bool(sight.links))
        sight.links += led_to
        sight.effect, sight.last_control = node.effect, node.place.steps[-1].key
        seen = node.seen
        sight.is_idle = not (new or sight.links or seen.document or seen.api_calls or seen.stopped or seen.errors)
        self._keep(sight, None if node.passing else node.seen)

    def option(self, node: Node, press: Press, link: Link) -> None:
        """Choosing it would ask for this address."""
        way, first = (*node.mode.split(">")[1:], press.name), node.first_step or press.step
        self.noted.sights.append(Sight(node.page, f"{node.mode}>{press.name}", way, first.key, links=[link]))

    def choose(self, controls: Iterable[Pressable], seen: Observation) -> Choice:
        word = word_from(seen.view.texts, self.visitor.canaries.every)
        return choose(list(controls), self.visitor.rules, self.limits.like_controls, word, self.reach == "browse")

    def add_state(self, node: Node) -> None:
        """Count the forms that came with it, and keep what the reach `writes` needs to know of it."""
        forms = {form.key: form for form in node.offers.forms if form.key not in node.known and form.method}
        for form in forms.values():
            self.count("forms", node, form.name, "found", SESSION_ENDS if logs_out(form) else MAY_WRITE)
        if self.reach == "writes":
            page = node
            while page.before:
                page = page.before
            drawn = self.session.tab.forms.drawn() if node.seen.loaded else Drawn()
            calls = tuple(call.request for call in page.seen.api_calls)
            write = node.write(self.visitor.rules.site)
            self.noted.states.append(State(node.place, node.mode, drawn, node.offers, write, calls))

    def count(self, kind: str, node: Node, name: str, state: str, reason: str = "") -> None:
        name = f"{self.noted.section.name} {node.mode}>{name}"
        self.noted.countables.append(Countable(kind, self.session.name, name, state, node.page, reason))  # type: ignore[arg-type]

    def count_press(self, node: Node, press: Press, state: str, reason: str = "") -> None:
        self.count("controls", node, press.counted_as, state, reason)

    def _keep(self, sight: Sight, seen: Observation | None) -> None:
        session, gate = self.session, self.visitor.rules
        if seen:
            if session.credentials.may_be_outdated(seen.api_calls):
                session.credentials.collect(session.tab)
            note_calls(sight, seen, gate, session.credentials)
            sight.unlisted_api = unlisted_api(seen, gate.site, session.credentials.tokens(), gate.login_origins)
        self.noted.sights.append(sight)


def _has_a_pager_without_links(seen: Observation) -> bool:
    return seen.view.has_pager and not any(link.pager for link in seen.view.links)
