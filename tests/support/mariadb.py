"""One private MariaDB server on loopback for the whole test session, from the system's own programs.

With TEST_MYSQLD set to the path of MySQL's `mysqld`, that stands in for MariaDB.
"""

import atexit
import getpass
import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import pymysql
import pytest
from FeatureCrawl.environment.server import free_port

SEARCHED = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
MYSQLD = os.environ.get("TEST_MYSQLD")


def _program(name):
    return shutil.which(name, path=SEARCHED) or pytest.fail(f"{name} is not on PATH: ./inv test installs MariaDB.")


def _mariadb(common, log):
    subprocess.run([_program("mariadb-install-db"), *common, "--skip-test-db"], stdout=log, stderr=log, check=True)
    return [_program("mariadbd"), *common, "--debug-no-sync"]


def _mysql(common, log):
    subprocess.run([MYSQLD, *common, "--initialize-insecure"], stdout=log, stderr=log, check=True)
    return [MYSQLD, *common, "--mysqlx=OFF"]


@contextmanager
def private_mariadb():
    """Yields a URL that ends in `/app`, a database that does not exist yet. The binary log is on, as in MySQL."""
    password, port = secrets.token_hex(16), free_port()
    with tempfile.TemporaryDirectory(prefix="mariadb-") as made, (Path(made) / "log").open("w") as log:
        start = Path(made) / "start.sql"
        start.write_text(
            f"CREATE USER featurecrawl@'127.0.0.1' IDENTIFIED BY '{password}';\n"
            "GRANT ALL ON *.* TO featurecrawl@'127.0.0.1' WITH GRANT OPTION;\n"
        )
        common = [
            "--no-defaults",
            f"--datadir={made}/data",
            f"--user={getpass.getuser()}",
            "--loose-innodb-log-file-size=16M",
        ]
        program = (_mysql if MYSQLD else _mariadb)(common, log)
        listening = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={made}/socket", "--skip-name-resolve"]
        unsynced = ["--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0"]
        command = [*program, *listening, *unsynced, "--log-bin=binlog", "--server-id=1", f"--init-file={start}"]
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 60
            while not _answers(port, password):
                assert server.poll() is None and time.monotonic() < deadline, Path(log.name).read_text()
                time.sleep(0.05)
            yield f"mysql://featurecrawl:{password}@127.0.0.1:{port}/app"
        finally:
            server.kill()
            server.wait()


def _answers(port, password):
    try:
        pymysql.connect(host="127.0.0.1", port=port, user="featurecrawl", password=password).close()
    except pymysql.OperationalError:
        return False
    return True


@cache
def _server():
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(private_mariadb())


@pytest.fixture(scope="session")
def mariadb_url():
    """Ends in `/app`. Put a name of your own there to have a database to yourself."""
    return _server()
