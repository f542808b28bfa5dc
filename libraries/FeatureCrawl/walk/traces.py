"""`--trace`: a Playwright trace of each red section, with the secrets taken out."""

import atexit
import shutil
import zipfile
from pathlib import Path

from FeatureCrawl.model.entries import Fact
from FeatureCrawl.model.redaction import MASK, known_secrets
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.recorder import Recorder


def start_trace(session: Session) -> None:
    _divert(Path(session.worker.driver.library.traces_temp), session.worker.stage.private / "traces")
    session.tab.call("startTrace")


def _divert(working: Path, private: Path) -> None:
    """Browser has Playwright write its working files, secrets and all, in the output folder. No setting moves them."""
    if working.resolve() == private.resolve():
        return
    private.mkdir(exist_ok=True)
    working.parent.mkdir(parents=True, exist_ok=True)
    if working.is_symlink():
        working.unlink()
    shutil.rmtree(working, ignore_errors=True)
    working.symlink_to(private)
    atexit.register(working.unlink, missing_ok=True)


def stop_trace(session: Session, recorder: Recorder, red_places: set[str]) -> None:
    """The raw trace stays in the stage's private folder."""
    raw = session.worker.stage.private / f"trace-{session.tab.scope}-{id(session)}.zip"
    if not session.tab.call("stopTrace", path=str(raw) if red_places else None):
        return
    session.credentials.collect(session.tab)
    path, relative = recorder.file(f"trace {min(red_places)}", "zip")
    _copy_masked(raw, path)
    recorder.record.add(*(Fact(f"trace {place}", relative) for place in red_places))


def _copy_masked(raw: Path, path: Path) -> None:
    secrets = [secret.encode() for secret in known_secrets()]
    with zipfile.ZipFile(raw) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            for secret in secrets:
                content = content.replace(secret, MASK.encode())
            target.writestr(name, content)
