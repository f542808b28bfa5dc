"""`mutate --pattern`: each occurrence of a text in the user's code, taken out in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from FeatureCrawl.config import Config
from FeatureCrawl.model.errors import CrawlError, quoted, suggest
from FeatureCrawl.mutation.mutants import SINCE, Case
from FeatureCrawl.mutation.outcomes import Judgement, judge_loss
from FeatureCrawl.mutation.replay import Replay, require_a_server
from FeatureCrawl.mutation.report import Report
from FeatureCrawl.mutation.runs import Runs
from FeatureCrawl.mutation.source import Store, files_holding, syntax_error

_PROSE = (".md", ".rst", ".txt")
_COMMENTS = (b"# ", b"//", b"/*", b"* ")
_OPENING, _CLOSING = b"([{", b")]}"


@dataclass(frozen=True)
class Removal:
    """`name` is its file and line. It takes out the bytes from `start` to `end`."""

    name: str
    path: Path
    start: int
    end: int


class Removals:
    """Making one refuses what cannot be run, before anything is. `within` holds git's patterns of paths."""

    def __init__(
        self, config: Config, store: Store, patterns: Sequence[str], within: Sequence[str], names: Sequence[str]
    ) -> None:
        if not all(pattern.strip() and "\n" not in pattern for pattern in patterns):
            raise CrawlError("--pattern takes some text of one line, such as '@permission_required'.")
        require_a_server(config, "--pattern")
        self._store, self._replay = store, Replay(config, Runs(config), Case(since=True))
        files = [
            path
            for path in files_holding(config.folder, patterns, within)
            if path.suffix not in _PROSE and path != config.path and not path.is_relative_to(config.engineering)
        ]
        every = [removal for path in files for removal in _removals_in(path, config.folder, patterns)]
        if not every:
            raise CrawlError(f"No code that git tracks in {config.folder} holds {quoted(patterns)}: mend --pattern.")
        known = [removal.name for removal in every]
        for name in (name for name in names if name not in known):
            raise CrawlError(f"Unknown mutant '{name}'; {suggest(name, known)}")
        self._removals = [removal for removal in every if not names or removal.name in names]
        self.whole = len(self._removals) == len(every)

    def run(self, report: Report) -> None:
        with self._store.held():
            for path in dict.fromkeys(removal.path for removal in self._removals):
                self._store.require_clean(path)
            report.planned = len(self._removals)
            report.write()
            folder = report.new_folder("baseline")
            report.baseline({SINCE: (failure := self._replay.begin(folder))}, folder)
            for removal in self._removals:
                folder = report.new_folder(removal.name)
                judged = (
                    Judgement("invalid", f"its baseline failed: {failure}") if failure else self._try(removal, folder)
                )
                report.mutant(removal.name, "pattern", "", SINCE, judged, folder)

    def _try(self, removal: Removal, folder: Path) -> Judgement:
        original = removal.path.read_bytes()
        content = original[: removal.start] + original[removal.end :]
        if error := syntax_error(removal.path, content):
            return Judgement("invalid", f"a syntax error: {error}")
        with self._store.changed(removal.path, content):
            return self._replay.judge(folder, judge_loss)


def occurrences(content: bytes, pattern: bytes) -> Iterator[tuple[int, int]]:
    """Where each begins and ends. One that begins its line is a whole statement, and any other an argument."""
    start = content.find(pattern)
    while start >= 0:
        line_start = content.rfind(b"\n", 0, start) + 1
        before = content[line_start:start].strip()
        if not before:
            yield line_start, _end_of_statement(content, line_start)
        elif not (before + b" ").startswith(_COMMENTS):
            yield start, _end_of_argument(content, start, start + len(pattern))
        start = content.find(pattern, start + len(pattern))


def _removals_in(path: Path, top: Path, patterns: Sequence[str]) -> Iterator[Removal]:
    content, names = path.read_bytes(), set[str]()
    for start, end in sorted({span for pattern in patterns for span in occurrences(content, pattern.strip().encode())}):
        lines = content[:start].split(b"\n")
        name = f"{path.relative_to(top).as_posix()}:{len(lines)}"
        names.add(name := f"{name}:{len(lines[-1]) + 1}" if name in names else name)
        yield Removal(name, path, start, end)


def _end_of_statement(content: bytes, start: int) -> int:
    """It goes on while a bracket is open, and over lines that are indented more."""
    first, *others = content[start:].splitlines(keepends=True)
    end = start + len(first)
    for line in others:
        if _depth(content[start:end]) <= 0 and not (line.strip() and _indent(line) > _indent(first)):
            break
        end += len(line)
    return end


def _end_of_argument(content: bytes, start: int, end: int) -> int:
    """With the rest of its name, its own arguments, and the comma after it."""
    while (rest := content[end : end + 1]) and (_depth(content[start:end]) > 0 or rest.isalnum() or rest in b"_("):
        end += 1
    return end + content[end:].startswith(b",")


def _depth(text: bytes) -> int:
    return sum(map(text.count, _OPENING)) - sum(map(text.count, _CLOSING))


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
