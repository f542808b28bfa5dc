"""Files of npm packages, fetched once into the virtual environment."""

import subprocess
import sys
import tarfile
from pathlib import Path

from filelock import FileLock

CACHE = Path(sys.prefix) / "npm"


def packaged(package, path):
    """The bytes of a file of `name@version`."""
    CACHE.mkdir(exist_ok=True)
    archive = CACHE / f"{package.lstrip('@').replace('/', '-').replace('@', '-')}.tgz"
    with FileLock(f"{archive}.lock"):
        if not archive.exists():
            subprocess.run(["npm", "pack", "--silent", package], cwd=CACHE, check=True, capture_output=True)
    with tarfile.open(archive) as files:
        return files.extractfile(f"package/{path}").read()
