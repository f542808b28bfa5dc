"""What the processes of one run tell each other about values, through a file in the run's private folder."""

import json
from contextlib import suppress
from pathlib import Path


class Learned:
    """Lines of a kind and a value. The folder goes when the run ends, and nothing is shared after that."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "learned.jsonl"
        self._bytes_read = 0

    def tell(self, kind: str, values: list[str]) -> None:
        lines = "".join(json.dumps([kind, value]) + "\n" for value in values)
        # One unbuffered write, so that the lines of two workers do not mix.
        with suppress(FileNotFoundError), self._path.open("ab", buffering=0) as file:
            file.write(lines.encode())

    def news(self) -> list[tuple[str, str]]:
        try:
            if self._path.stat().st_size == self._bytes_read:
                return []
            with self._path.open("rb") as file:
                file.seek(self._bytes_read)
                whole_lines, newline, _ = file.read().rpartition(b"\n")
        except FileNotFoundError:
            return []
        self._bytes_read += len(whole_lines + newline)
        return [tuple(json.loads(line)) for line in whole_lines.splitlines()]
