"""Count the dropped checks that are named on generated applications, and the findings on their sound twins."""

import argparse
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.generated.application import Application
from support.generated.dress import dress_of
from support.generated.findings import of_a_whole_run, without_a_browser


def measure(seeds: range, findings_of: Callable[[Any], list[Any]], every_check: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in seeds:
        sound = Application(dress := dress_of(seed))
        false = findings_of(sound)
        counts.update({"sound applications": 1, "of them with a finding": bool(false)})
        for finding in false:
            print(f"FALSE  {dress}\n       {finding.text}")
        checks = sound.policy.checks
        for check in checks if every_check else [random.Random(seed).choice(checks)]:
            faulty = Application(dress, check)
            named = any(faulty.is_named_in(found.text) for found in findings_of(faulty) if not found.is_a_question)
            counts.update({"dropped checks": 1, "of them named": named})
            if not named:
                print(f"MISSED {check}: {dress}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--whole", action="store_true", help="run the whole product, with one dropped check a seed")
    options = parser.parse_args()

    def whole(application: Any) -> list[Any]:
        with tempfile.TemporaryDirectory() as folder:
            return list(of_a_whole_run(application, Path(folder)))

    seeds = range(options.first, options.first + options.seeds)
    counts = measure(seeds, whole if options.whole else without_a_browser, every_check=not options.whole)
    print(", ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
