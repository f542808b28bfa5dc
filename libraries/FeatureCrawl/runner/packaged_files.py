"""The generic suites and resources: inside an installed wheel, or at the top of a checkout."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from FeatureCrawl.config import Config

_HERE = Path(__file__).parents[1]
_SUITES = ("__init__.robot", "1_walk/*.robot", "2_oracle/*.robot", "3_journeys/sessions.robot", "9_verdict.robot")


def generic_files() -> dict[str, Path]:
    """The files that serve any application, by their path in a project. A checkout keeps the demo's among them."""
    top = _HERE / "packaged" if (_HERE / "packaged").is_dir() else _HERE.parents[1]
    globs = [*(f"suites/{glob}" for glob in _SUITES), "resources/featurecrawl/*.resource"]
    return {path.relative_to(top).as_posix(): path for glob in globs for path in sorted(top.glob(glob))}


@contextmanager
def suites_for(config: Config) -> Iterator[Path]:
    """The suites beside the config, or else the generic ones."""
    if (config.folder / "suites").is_dir():
        yield config.folder / "suites"
    elif (_HERE / "packaged").is_dir():
        yield _HERE / "packaged" / "suites"
    else:
        with tempfile.TemporaryDirectory(prefix="featurecrawl-suites-") as folder:
            for name, source in generic_files().items():
                (copy := Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(source.read_bytes())
            yield Path(folder) / "suites"
