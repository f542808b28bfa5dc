"""The config's `[server]` and `[database]` tables."""

from pydantic import Field

from FeatureCrawl.config.base import JmesPath, Table


class Server(Table):
    """How the run starts the application."""

    command: list[str] = Field(min_length=1)
    """The program and its arguments. `{python}`, `{port}` and `{database_url}` are filled in."""
    env: dict[str, str] = {}
    """Added to the command's environment, with the same placeholders."""
    start_seconds: float = Field(default=60, gt=0)
    """How long the health address may take to answer."""


class Database(Table):
    """The suite database. Without this table a run only looks."""

    url: str | None = Field(default=None, repr=False)
    """`postgresql://…` or `sqlite:///…`."""
    url_env: str | None = None
    """The environment variable that holds the URL. If it is set, it wins over `url`."""
    fingerprint: JmesPath | None = None
    """Where the health answer holds the marker's token."""
    expected_changes: list[str] = []
    """Tables that change when someone only looks, such as sessions and logs."""
