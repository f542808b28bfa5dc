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
    """`postgresql://…`, `mysql://…` (also for MariaDB) or `sqlite:///…`. The suite database is its `<name>_test`."""
    url_env: str | None = None
    """The environment variable that holds the URL. If it is set, it wins over `url`."""
    setup: list[str] = []
    """The command that fills the empty suite database. `{python}` and `{database_url}` are filled in."""
    env: dict[str, str] = {}
    """Added to that command's environment, with the same placeholders."""
    fingerprint: JmesPath | None = None
    """Where the health answer holds the marker's token."""
    cast: str | None = None
    """A TOML or `.sql` file of rows to install. `{password:USERNAME}` and `{hash:USERNAME}` are filled in."""
    password_hasher: str | None = None
    """`module:function` or `file.py:function` that turns a password into what `{hash:USERNAME}` stands for."""
    dependents: dict[str, list[str]] = {}
    """Table → each `table.column` that holds its key without a foreign key. Such rows go with the row they name."""
    expected_changes: list[str] = []
    """Each table, or `table.column`, that changes when someone only looks, such as sessions and logs."""
    files: list[str] = []
    """The folders in which the application stores uploads. A file that a write removes or changes is put back."""
    job_seconds: float = Field(default=10, gt=0, le=30)
    """How long after its answer a background job may write. If it is set, each write that is expected is awaited."""
    max_rows: int = Field(default=200_000, ge=1)
    """The most rows that a run copies, from the tables that its change log does not follow."""

    @property
    def has_jobs(self) -> bool:
        return "job_seconds" in self.model_fields_set
