"""What the browser has seen of links, applied to the same links on pages that only came over HTTP."""

from collections import defaultdict

from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.sight import Sight, dress_of
from FeatureCrawl.model.urls import identity


class Views:
    """`concealed` holds, for each persona, the identities of their menu's links that nothing reveals."""

    def __init__(self) -> None:
        self.concealed: dict[str, set[str]] = {}
        self.known: set[str] = set()
        self.scripted: set[str] = set()
        self._exact: dict[tuple[str, str, str, str], bool] = {}
        self._by_dress: dict[tuple[str, str], set[bool]] = defaultdict(set)
        self._revealed: set[str] = set()

    def learn(self, persona: str, page: str, sight: Sight) -> None:
        self.known |= sight.likes
        self.scripted |= sight.scripted
        for dress, url, shown in sight.shown:
            if sight.way:
                self._revealed.add(dress)
                continue
            self._exact[persona, page, dress, url] = shown or self._exact.get((persona, page, dress, url), False)
            self._by_dress[persona, dress].add(shown)
            self._by_dress["", dress].add(shown)

    def is_revealed(self, link: Link) -> bool:
        """It shows only after a press."""
        return dress_of(link) in self._revealed and True not in self._by_dress.get(("", dress_of(link)), ())

    def shows(self, persona: str, page: str, link: Link) -> bool:
        if link.menu and identity(link.url) in self.concealed.get(persona, ()):
            return False
        dress = dress_of(link)
        if link.download or dress in self._revealed:
            return True
        if (exactly := self._exact.get((persona, page, dress, identity(link.url)))) is not None:
            return exactly
        seen = self._by_dress.get((persona, dress)) or self._by_dress.get(("", dress))
        return True in seen if seen else link.shown
