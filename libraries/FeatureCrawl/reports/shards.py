"""Joining the run records of shards into the record of one run."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.reports.json_report import EARLIER
from FeatureCrawl.store.record import FILE_NAME, Record, find_record

PLACEHOLDER = "other-shard"
_FILES = "crawl_files"
_WEIGHT = {"FAIL": 2, "failed": 2, "PASS": 1, "passed": 1}


def join_shards(folders: Sequence[Path], out: Path, *, update: bool) -> tuple[Path, list[Path]]:
    """Write the joined record in `out`. Return it and the folders that went into it."""
    if out.resolve() in [folder.resolve() for folder in folders]:
        raise CrawlError(f"--out {out} is one of the shards: choose another folder.")
    shards, faults = _sort_out(folders)
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name in ("crawl_report.json", "output.xml", "log.html", *(FILE_NAME + end for end in ("", "-wal", "-shm"))):
            (out / name).unlink(missing_ok=True)
        for folder in shards:
            if (folder / _FILES).is_dir():
                shutil.copytree(folder / _FILES, out / _FILES, dirs_exist_ok=True)
            if (folder / EARLIER).is_file():
                shutil.copyfile(folder / EARLIER, out / EARLIER)
    except OSError as error:
        raise CrawlError(f"Cannot write to {out} ({error.strerror}): choose another folder with --out.") from None

    runs = list(shards.values())
    narrowed = [phrase for run in runs for phrase in run.about.narrowed] + ["a faulty set of shards"] * bool(faults)
    about = replace(
        runs[0].about,
        shard=None,
        update=update,
        shard_faults=tuple(faults),
        narrowed=tuple(dict.fromkeys(narrowed)),
        strict=any(run.about.strict for run in runs),
        private=any(run.about.private for run in runs),
    )
    # Where several shards hold one test or journey, the one that ran it, and then the one that failed it, stays.
    tests = [test for run in runs for test in run.tests]
    real = sorted((test for test in tests if PLACEHOLDER not in test.tags), key=lambda t: _WEIGHT.get(t.status, 0))
    journeys = sorted((each for run in runs for each in run.journeys), key=lambda each: _WEIGHT.get(each.status, 0))
    with Record(out / FILE_NAME) as record:
        for path in filter(None, map(find_record, shards)):
            record.absorb(path)
        record.remove(*tests)
        record.add(about, *real, *journeys, replace=True)
    return out / FILE_NAME, list(shards)


def _sort_out(folders: Sequence[Path]) -> tuple[dict[Path, Run], list[str]]:
    """The shards that belong together, in order, and what is wrong with the set."""
    found, faults = [], []
    for folder in folders:
        if (run := _read(folder)) is None:
            faults.append(f"{folder} holds no run record, so its shard is missing: run that shard again.")
        elif run.about.shard is None:
            faults.append(f"{folder} holds a run that is not a shard: leave it out.")
        else:
            found.append((folder, run, run.about.shard[0], (run.about.digest, run.about.audit, run.about.shard[1])))
    if not found:
        raise CrawlError("None of these folders holds a shard: name the output folders of 'featurecrawl run --shard'.")
    usual = Counter(kind for *_, kind in found).most_common(1)[0][0]
    total = usual[-1]
    shards: dict[int, tuple[Path, Run]] = {}
    for folder, run, number, kind in found:
        if kind != usual:
            faults.append(f"The shard in {folder} comes from another config or another split: run it again.")
        elif number in shards:
            faults.append(f"Shard {number}/{total} is repeated, in {shards[number][0]} and {folder}: name it once.")
        else:
            shards[number] = folder, run
    faults += [f"Shard {n}/{total} is missing: add its folder." for n in range(1, total + 1) if n not in shards]
    return dict(shards[number] for number in sorted(shards)), faults


def _read(folder: Path) -> Run | None:
    if not (path := find_record(folder)):
        return None
    try:
        with Record(path) as record:
            return record.read()
    except sqlite3.Error as error:
        raise CrawlError(f"Cannot read {path} ({error}): copy that shard's whole output folder again.") from None
