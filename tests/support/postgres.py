"""One private PostgreSQL cluster for the whole test session. Import the fixture where it is needed."""

import atexit
from contextlib import ExitStack
from functools import cache

import pytest
from support.private_cluster import private_cluster


@cache
def _cluster():
    # Each module that imports a fixture gets a copy of it, and all of them share this cluster.
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(private_cluster("app"))


@pytest.fixture(scope="session")
def postgres_url():
    """Ends in `/app`. Put a name of your own there to have a database to yourself."""
    return _cluster()
