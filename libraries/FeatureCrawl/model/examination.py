"""What `featurecrawl doctor` saw as one persona. The worker leaves it in the run record as a fact."""

from pydantic import BaseModel, ConfigDict, Field

FACT = "doctor "


class _Seen(BaseModel):
    model_config = ConfigDict(defer_build=True)


class SeenSection(_Seen):
    """`mode` is empty if it was no page to check, and `record` if none was opened.

    `creates` is its address if opening it seems to have made a record.
    """

    name: str
    title: str
    mode: str = ""
    record: str = ""
    creates: str = ""
    faults: list[str] = Field(default_factory=list)


class Noise(_Seen):
    """A request of a page that failed."""

    check: str
    path: str
    section: str


class Sightings(_Seen):
    """`logout` is a selector for `login.logout`, and `stopped` says why the persona got no further."""

    persona: str
    entries: int = 0
    sections: list[SeenSection] = Field(default_factory=list)
    noise: list[Noise] = Field(default_factory=list)
    logout: str = ""
    stopped: str = ""
