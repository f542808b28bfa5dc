"""`--trace`: a Playwright trace of each red section, with the secrets taken out."""

import zipfile
from pathlib import Path

from FeatureCrawl.model.entries import PageId, Trace
from FeatureCrawl.model.redaction import MASK, known_secrets
from FeatureCrawl.sessions.session import Session
from FeatureCrawl.store.recorder import Recorder


def stop_trace(session: Session, recorder: Recorder, private: Path, red: set[PageId]) -> None:
    """The raw trace stays in the run's private folder."""
    raw = private / f"trace-{session.tab.scope}-{id(session)}.zip"
    if session.tab.stop_trace(raw if red else None):
        session.credentials.collect(session.tab)
        path, relative = recorder.file(f"trace {min(page.page_id for page in red)}", "zip")
        _copy_masked(raw, path)
        recorder.add(*(Trace(page.persona, page.section, page.mode, relative) for page in red))


def _copy_masked(raw: Path, path: Path) -> None:
    secrets = [secret.encode() for secret in known_secrets()]
    with zipfile.ZipFile(raw) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            for secret in secrets:
                content = content.replace(secret, MASK.encode())
            target.writestr(name, content)
