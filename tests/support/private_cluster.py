"""A throwaway PostgreSQL cluster on loopback, from the system's own programs."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote as quote_url

from FeatureCrawl.environment.database.engine import DatabaseError, quote
from FeatureCrawl.environment.database.engine_postgresql import PostgreSQL
from FeatureCrawl.environment.processes import POLL_SECONDS, exit_on_sigterm
from FeatureCrawl.environment.server import free_port
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret

_USER = "featurecrawl"
_START_SECONDS = 60
_SETTINGS = ("listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "synchronous_commit=off")


@contextmanager
def private_cluster(name: str = "app") -> Iterator[str]:
    """Yields the URL of the empty database `name`. Its user is the cluster's superuser."""
    if os.name != "posix":
        raise CrawlError("A private PostgreSQL cluster needs Linux or macOS: give a server's URL.")
    programs = _find_programs() or _install()
    password, port = secrets.token_hex(16), free_port()
    keep_secret(password)
    url = f"postgresql://{_USER}:{password}@127.0.0.1:{port}/{quote_url(name, safe='')}"
    with exit_on_sigterm(), tempfile.TemporaryDirectory(prefix="featurecrawl-postgres-") as made:
        folder = Path(made)
        (folder / "password").write_text(password)
        log = folder / "log"
        with log.open("w") as output:
            how = {"cwd": folder, "stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **_account(folder)}
            options = ["-U", _USER, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"]
            if subprocess.run([programs / "initdb", "-D", "data", *options], **how).returncode:
                raise _failed(log)
            command = [str(programs / "postgres"), "-D", "data", "-p", str(port), *(f"--{one}" for one in _SETTINGS)]
            # In a session of its own, Ctrl-C does not stop it under a run that is still cleaning up.
            server = subprocess.Popen(command, start_new_session=True, **how)
        try:
            with closing(_connect(url, server, log)) as engine:
                if name != "postgres":
                    engine.run_script(f"CREATE DATABASE {quote(name)}")
            yield url
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()


def _connect(url: str, server: "subprocess.Popen[bytes]", log: Path) -> PostgreSQL:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return PostgreSQL(url, "postgres")
        except DatabaseError:
            time.sleep(POLL_SECONDS)
    raise _failed(log)


def _account(folder: Path) -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    import pwd  # Windows has none.

    if os.getuid():
        return {}
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    for path in (folder, folder / "password"):
        os.chown(path, account.pw_uid, account.pw_gid)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _find_programs() -> Path | None:
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    found = Path("/usr/lib/postgresql").glob("[0-9]*/bin/initdb")
    return max((path.parent for path in found), key=lambda folder: float(folder.parent.name), default=None)


def _install() -> Path:
    if shutil.which("apt-get") and (os.getuid() == 0 or shutil.which("sudo")):
        apt = [*(["sudo", "-n"] if os.getuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        for words in (["update"], ["install", "-y", "postgresql"]):
            subprocess.run([*apt, *words], stdin=subprocess.DEVNULL)
    if programs := _find_programs():
        return programs
    raise CrawlError("PostgreSQL is not installed: install it and put initdb on PATH, or give a server's URL.")


def _failed(log: Path) -> CrawlError:
    last = " ".join(log.read_text(errors="replace").strip().splitlines()[-2:])
    return CrawlError(f"The private PostgreSQL cluster did not start ({last}): mend that, or give a server's URL.")
