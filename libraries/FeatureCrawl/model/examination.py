"""What `featurecrawl doctor` saw as one persona."""

from dataclasses import dataclass, field


@dataclass
class SeenSection:
    """`mode` is empty if it was no page to check, and `record` if none was opened.

    `creates` is its address if opening it seems to have made a record.
    """

    name: str
    title: str
    mode: str = ""
    record: str = ""
    creates: str = ""
    faults: list[str] = field(default_factory=list)


@dataclass
class Noise:
    """A request of a page that failed."""

    check: str
    path: str
    section: str


@dataclass
class Examined:
    """`logout` is a selector for `login.logout`, and `stopped` says why the persona got no further.

    `refusal` is a selector for `signals.refusal`, and `links` are the addresses in the menu. `description` is the
    address of an OpenAPI description, and `api` another origin that gets the persona's credentials.
    """

    persona: str
    entries: int = 0
    sections: list[SeenSection] = field(default_factory=list)
    noise: list[Noise] = field(default_factory=list)
    logout: str = ""
    stopped: str = ""
    refusal: str = ""
    description: str = ""
    api: str = ""
    links: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return self.persona
