"""Count the dropped checks of writes that are named on generated applications, and the findings on sound twins."""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.writing.dress import dress_of
from support.writing.findings import of_a_whole_run, without_a_browser


def outcome_of(dress: Any, dropped: list[str], whole: bool) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return (of_a_whole_run if whole else without_a_browser)(dress, dropped, Path(folder))


def measure(seeds: range, checks_each: int, whole: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in seeds:
        sound = outcome_of(dress := dress_of(seed), [], whole)
        counts.update({"sound applications": 1, "of them with a finding": int(bool(sound.said))})
        counts.update({"of them left changed": int(not sound.is_as_before)})
        for line in sound.said:
            print(f"FALSE  {dress}\n       {line}", flush=True)
        for check in random.Random(seed).sample(dress.checks, min(checks_each, len(dress.checks))):
            named = outcome_of(dress, [check], whole).names(check)
            counts.update({"dropped checks": 1, "of them named": int(named)})
            if not named:
                print(f"MISSED {check}: {dress}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--checks", type=int, default=99, help="how many checks of each are dropped, one at a time")
    parser.add_argument("--whole", action="store_true", help="run the whole product")
    options = parser.parse_args()
    counts = measure(range(options.first, options.first + options.seeds), options.checks, options.whole)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
