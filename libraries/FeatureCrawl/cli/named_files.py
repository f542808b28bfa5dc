"""The files and the code that the config names, read as a run would read them. Each says what it looked at."""

import os

from FeatureCrawl.adapters import Adapter, load_adapter
from FeatureCrawl.adapters.load import load_hasher
from FeatureCrawl.cli.sql_syntax import syntax_fault
from FeatureCrawl.config import Config
from FeatureCrawl.environment.database.cast import Passwords, read_cast
from FeatureCrawl.environment.database.location import locate, settings_of
from FeatureCrawl.listed import routes_of_files
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Site
from FeatureCrawl.sessions.saved import read_state
from FeatureCrawl.verdict.measures import counted


def listed_routes(config: Config) -> list[str]:
    files = routes_of_files(config.walk.routes, config.folder)
    addresses = [source for source in config.walk.routes if source not in files]
    site = Site(config.app.url, tuple(config.app.origins))
    for source in addresses:
        if not site.owns(site.url(source)):
            raise CrawlError(
                f"{source} is outside the application, and is not fetched: save it as a file for walk.routes."
            )
    seen = [f"{counted(len(routes), 'route')} in {source}" for source, routes in files.items()]
    return seen + [f"not {source}, which only a run fetches" for source in addresses]


def saved_logins(config: Config) -> list[str]:
    """One that is missing is like a password that is not set: it may be there only for a run."""
    seen = []
    for name, persona in config.personas.items():
        if persona.storage_state and (config.folder / persona.storage_state).exists():
            read_state(config.folder / persona.storage_state, name)
            seen.append(persona.storage_state)
    return seen


def hasher(config: Config) -> list[str]:
    if not (config.database and config.database.password_hasher):
        return []
    load_adapter(config, None)  # It adds its folder to the path.
    try:
        load_hasher(config.database.password_hasher, config.folder)
    except CrawlError as error:
        # A module that is there may need its framework set up, which an adapter does only in a run.
        if config.app.adapter and not isinstance(error.__cause__, ImportError | SyntaxError | AttributeError | None):
            return ["not the hasher, which needs the adapter at work"]
        raise
    return ["the hasher"]


def cast(config: Config) -> list[str]:
    if not config.database:
        return []
    scheme, name = _scheme(config), config.database.cast
    if not name:
        return []
    script = read_cast(_with_usable_hasher(config), Adapter(config, None), Passwords(config)).script
    if fault := syntax_fault(script, scheme):
        raise CrawlError(f"{config.folder / name} is not valid SQL: {fault}; mend it.")
    return [f"the quotes and parentheses of {name}" if script and scheme != "sqlite" else name]


def _scheme(config: Config) -> str:
    """That of the database's URL, or "" if it is to come from a variable that is not set."""
    settings = settings_of(config)
    if settings.url_env and not settings.url and not os.environ.get(settings.url_env, "").strip():
        return ""
    return locate(config).url.partition(":")[0]


def _with_usable_hasher(config: Config) -> Config:
    """A hasher may need what its adapter sets up in a run, as Django's does. `str` then stands in for it."""
    settings = settings_of(config)
    if not (config.app.adapter and settings.password_hasher):
        return config
    return config.model_copy(update={"database": settings.model_copy(update={"password_hasher": "builtins:str"})})
