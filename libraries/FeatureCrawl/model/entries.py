"""What a run records. Plain data, shared by the checks, the verdict and the reports.

Each entry has a `key`. The run record keeps the first entry of a key, so doing a thing twice, or on
another worker, changes no count.
"""

from dataclasses import dataclass, field
from typing import Literal

from FeatureCrawl.model.coverage import Countable, Depth
from FeatureCrawl.model.examination import Examined
from FeatureCrawl.model.proof import AxeResult, Proof

NOT_REPLAYED = "api_write cannot be probed: a write is replayed only with [database] and a server that the run starts"
ANONYMOUS = "anonymous"

Outcome = Literal["refused", "served", "crash", "undecided"]
TargetKind = Literal["section", "record", "tool", "api", "route"]
WorkKind = Literal["pages", "presses", "access", "forms"]


@dataclass(frozen=True)
class PageId:
    """Who was where. No part holds a colon, so an id splits at its first three."""

    persona: str
    section: str
    mode: str

    @property
    def page_id(self) -> str:
        return f"{self.persona}:{self.section}:{self.mode}"


@dataclass(frozen=True)
class Page(PageId):
    """A page that was walked."""

    url: str
    title: str = ""
    seconds: float = 0.0
    status: int = 0

    @property
    def key(self) -> str:
        return self.page_id


@dataclass(frozen=True)
class Checked(PageId):
    """A check that ran, whatever it found."""

    check: str

    @property
    def key(self) -> str:
        return f"{self.page_id}:{self.check}"


@dataclass(frozen=True)
class Finding(PageId):
    """A fault. `screenshot` is relative to the output folder; `evidence` is a stack, or a request and its answer.

    `origin` is the section whose walk showed it, where that is not `section`: what `--only` needs to repeat it.
    """

    check: str
    detail: str
    url: str = ""
    evidence: str = ""
    screenshot: str = ""
    origin: str = ""
    steps: tuple[str, ...] = ()
    """What was pressed and typed after opening `url`."""
    proof: Proof | None = None
    offered_on: str = ""
    """The page that offers the link or the button."""
    question: bool = False
    """Only the user can say whether the route, which is `section`, is this persona's to see."""
    failed_url: str = ""
    """The page or request that failed, where that is not `url` and there is no `proof`."""
    cause: str = ""
    """Equal for findings that one change would mend. The recorder fills it in."""

    @property
    def id(self) -> str:
        return f"{self.page_id}:{self.check}"

    @property
    def is_of_a_write(self) -> bool:
        """A question about a read comes from the oracle."""
        return self.mode != "oracle" and self.proof is not None and self.proof.method != "GET"

    @property
    def key(self) -> str:
        # Two faults under one id are both kept, so that a known entry's `match` cannot hide the second.
        return f"{self.id} {self.detail}"


@dataclass(frozen=True)
class Posture(PageId):
    """A page that breaks a posture rule. A `deep` one lies behind a control or a link."""

    rule: str
    detail: str
    url: str = ""
    axe: AxeResult = field(default_factory=AxeResult)
    screenshot: str = ""
    steps: tuple[str, ...] = ()
    deep: bool = False

    @property
    def key(self) -> str:
        return f"{self.page_id}:{self.rule}"


@dataclass(frozen=True)
class ForAPerson(Posture):
    """A page on which axe could not decide a rule."""


@dataclass(frozen=True)
class AxeRules:
    """The accessibility rules that were run."""

    names: tuple[str, ...]

    key = "axe rules"


@dataclass(frozen=True)
class Unchecked:
    """Checks that could not run, so that their known findings are not stale. An empty part matches anything.

    `check` is a check's name up to its first colon. `setting` names the config key that would turn it on.
    """

    reason: str
    persona: str = ""
    section: str = ""
    mode: str = ""
    check: str = ""
    setting: str = ""

    @property
    def key(self) -> str:
        return f"{self.persona}:{self.section}:{self.mode}:{self.check}"

    def covers(self, finding_id: str) -> bool:
        mine = (self.persona, self.section, self.mode, self.check)
        return all(not part or part == other for part, other in zip(mine, finding_id.split(":"), strict=False))


@dataclass(frozen=True)
class SavedRequest:
    """A read as it is kept between runs: with no credential, and with no origin if it is the application's."""

    address: str
    method: str = "GET"
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Access:
    """One probe of the oracle. `address` is `url` without its origin: the same on every port."""

    persona: str
    section: str
    check: str
    kind: TargetKind
    url: str
    address: str
    outcome: Outcome
    detail: str = ""
    proof: Proof | None = None
    requests: tuple[SavedRequest, ...] = ()
    """Of a route, those that were refused."""

    @property
    def key(self) -> str:
        return f"{self.persona} {self.check} {self.address}"


@dataclass(frozen=True)
class Reach:
    """What a persona rightly reached. `target` is a section's name, a record's address or a tool's name."""

    persona: str
    kind: TargetKind
    target: str
    read_only: bool = False

    @property
    def key(self) -> str:
        return f"{self.persona} {self.kind} {self.target}"


@dataclass(frozen=True)
class Skipped:
    """Something that was seen and left out."""

    url: str
    reason: str

    @property
    def key(self) -> str:
        return f"{self.url} {self.reason}"


@dataclass(frozen=True)
class Blocked:
    """A request that the write guard stopped. `rule` is the `walk.reads` line that would let it pass."""

    method: str
    url: str
    rule: str = ""

    @property
    def key(self) -> str:
        return f"{self.method} {self.url} {self.rule}"


@dataclass(frozen=True)
class Ignored(PageId):
    """Noise: counted, never a finding."""

    check: str
    url: str
    reason: str

    @property
    def key(self) -> str:
        return f"{self.page_id}:{self.check} {self.url}"


@dataclass(frozen=True)
class Journey:
    """How a journey ended. `persona` is empty for one that is pending or was skipped before it had one."""

    name: str
    persona: str
    status: Literal["passed", "failed", "skipped", "pending"]
    reason: str = ""

    @property
    def key(self) -> str:
        return f"{self.name} {self.persona}"


@dataclass(frozen=True)
class RobotTest:
    """A Robot test that ended. `unexplained`: it failed, and neither a finding nor a problem says why.

    `work` names the planned work or the journey that it did. `copy_for` is the persona, if it is a journey's copy.
    `id` is its id in log.html, where that is known. `found` holds the ids of its findings and posture faults.
    It `stopped` if it made the run incomplete.
    """

    name: str
    source: str
    status: Literal["PASS", "FAIL", "SKIP"]
    tags: tuple[str, ...] = ()
    message: str = ""
    unexplained: bool = False
    work: str = ""
    seconds: float = 0.0
    copy_for: str = ""
    id: str = ""
    found: tuple[str, ...] = ()
    stopped: bool = False

    @property
    def key(self) -> str:
        return f"{self.source} {self.name}"


@dataclass(frozen=True)
class Problem:
    """Why the run is incomplete, in a sentence. After a `fatal` one, no worker starts new work."""

    reason: str
    fatal: bool = False
    screenshot: str = ""

    @property
    def key(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Notice:
    """What the user should know, in a sentence. It is shown at once, and does not change the verdict."""

    text: str

    @property
    def key(self) -> str:
        return self.text


@dataclass(frozen=True)
class ChangedByLooking:
    """A table or `table.column` that a login or a page changed, for `database.expected_changes`."""

    key: str


@dataclass(frozen=True)
class Canary:
    """The `number`th entry of a persona's `never_sees`. A second entry with `seen` says that someone received it.

    `by` is that persona, if it may.
    """

    persona: str
    number: int
    text: str = ""
    seen: bool = False
    by: str = ""

    @property
    def key(self) -> str:
        return f"{self.persona} {self.number} {self.seen} {self.by}"


@dataclass(frozen=True)
class Rights:
    """The personas' rights were compared. They `differ` if anything but a probe showed that."""

    logged_out: tuple[str, ...] = ()
    differ: bool = False

    @property
    def key(self) -> str:
        return str(self.differ)


@dataclass(frozen=True)
class Trace(PageId):
    """`file` is relative to the output folder."""

    file: str

    @property
    def key(self) -> str:
        return self.page_id


@dataclass(frozen=True)
class Picture:
    """A screenshot, and the address that the browser showed when it was taken."""

    file: str
    url: str

    @property
    def key(self) -> str:
        return self.file


@dataclass(frozen=True)
class WrittenTestRan:
    """A test from a suite file ended."""

    key: str


@dataclass(frozen=True)
class Fingerprint:
    """A digest of a page whose controls were used. A later run with `--since` knows the page by it."""

    key: str


@dataclass(frozen=True)
class Work:
    """A piece of planned work."""

    key: str
    persona: str
    kind: WorkKind
    done: bool


@dataclass(frozen=True)
class Settings:
    """The config of a run that has ended: the answers to questions of access, and a digest of each other setting.

    `allowed` and `refused` are by persona. The globs of `app.public` are allowed to the persona "".
    """

    digests: dict[str, str]
    allowed: dict[str, list[str]]
    refused: dict[str, list[str]]

    key = "settings"


@dataclass(frozen=True)
class Readable:
    """A value that names a record, although it may look like a key."""

    value: str

    @property
    def key(self) -> str:
        return self.value


@dataclass(frozen=True)
class CutShort:
    """Robot's `--exitonfailure` left tests out."""

    key = "cut short"


@dataclass(frozen=True)
class About:
    """What kind of run this is. `narrowed` holds a phrase for each thing that narrows it, the shard aside.

    `shard_faults` says what is wrong with a set of merged shards.
    """

    config: str = ""
    digest: str = ""
    url: str = ""
    started: str = ""
    personas: tuple[str, ...] = ()
    narrowed: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    strict: bool = False
    update: bool = False
    audit: bool = False
    entity: str = ""
    private: bool = False
    sampling: str = ""
    axe: str = ""
    given_url: bool = False
    """`url` came from `--url`."""
    shard_faults: tuple[str, ...] = ()
    reach: Depth = "menu"
    since: bool = False
    """The report of the run of `--since` is in the output folder, as `crawl_earlier.json`."""

    key = "about"

    @property
    def full(self) -> bool:
        return not (self.narrowed or self.shard or self.audit)


Entry = (
    ForAPerson | AxeRules | Fingerprint | Picture | Settings | Notice | ChangedByLooking | Readable
    | Page | Checked | Finding | Posture | Unchecked | Access | Reach | Skipped | Blocked | Ignored
    | Journey | RobotTest | Problem | Canary | Rights | Trace | WrittenTestRan | CutShort | Examined | Countable | About
)  # fmt: skip


@dataclass(frozen=True)
class Run:
    """All that a run recorded, each list sorted by key. `unfinished` is planned work that never ended."""

    about: About = field(default_factory=About)
    pages: tuple[Page, ...] = ()
    checked: tuple[Checked, ...] = ()
    findings: tuple[Finding, ...] = ()
    posture: tuple[Posture, ...] = ()
    for_a_person: tuple[ForAPerson, ...] = ()
    axe_rules: tuple[AxeRules, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    access: tuple[Access, ...] = ()
    reach: tuple[Reach, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    blocked: tuple[Blocked, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    journeys: tuple[Journey, ...] = ()
    tests: tuple[RobotTest, ...] = ()
    problems: tuple[Problem, ...] = ()
    canaries: tuple[Canary, ...] = ()
    rights: tuple[Rights, ...] = ()
    traces: tuple[Trace, ...] = ()
    pictures: tuple[Picture, ...] = ()
    settings: tuple[Settings, ...] = ()
    examined: tuple[Examined, ...] = ()
    countables: tuple[Countable, ...] = ()
    fingerprints: tuple[Fingerprint, ...] = ()
    notices: tuple[Notice, ...] = ()
    changed_by_looking: tuple[ChangedByLooking, ...] = ()
    unfinished: tuple[str, ...] = ()
    work: tuple[Work, ...] = ()
