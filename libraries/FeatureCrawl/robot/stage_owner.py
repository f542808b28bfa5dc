"""The program that owns a run's stage, and writes the report if the runner dies."""

import sys
from pathlib import Path

from FeatureCrawl.config import Config
from FeatureCrawl.environment.owner import main


def _write_report(config: Config | None, record: Path, out: Path) -> None:
    from FeatureCrawl.reports.conclude import conclude  # Most runs never need it.

    conclude(config, record, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), _write_report)
