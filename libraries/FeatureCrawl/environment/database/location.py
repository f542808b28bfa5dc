"""Which database is the suite database."""

import os
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from FeatureCrawl.config import Config
from FeatureCrawl.config.stage import Database
from FeatureCrawl.model.database import Location
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret

SUFFIX = "_test"
_PORTS = {"postgresql": 5432, "postgres": 5432, "mysql": 3306, "mariadb": 3306}


def settings_of(config: Config) -> Database:
    if config.database is None:
        raise CrawlError(f"{config.path} names no suite database: add a [database] table.")
    return config.database


def locate(config: Config) -> Location:
    settings = settings_of(config)
    url = os.environ.get(settings.url_env or "", "").strip() or settings.url
    if not url and settings.url_env:
        raise CrawlError(f"The environment variable {settings.url_env} is not set: set it to the database's URL.")
    if not url:
        raise CrawlError("[database] has no URL: set database.url or database.url_env.")
    if url.startswith("sqlite:///") and Path(file := url.removeprefix("sqlite:///")).stem not in ("", ":memory:"):
        path = config.folder / file
        path = path.with_stem(path.stem.removesuffix(SUFFIX) + SUFFIX).resolve()
        return Location(f"sqlite:///{path}", path.name, str(path), path)
    if (scheme := url.partition("://")[0]) in _PORTS:
        return _on_server(url, scheme)
    raise CrawlError(
        "The database URL cannot be used: write it as postgresql://user@host/name, mysql://user@host/name"
        " or sqlite:///path."
    )


def _on_server(url: str, scheme: str) -> Location:
    unreadable = CrawlError(
        f"The database URL cannot be read: write it as {scheme}://user:password@host:port/name,"
        " with any special character percent-encoded."
    )
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[scheme]
    except ValueError:
        raise unreadable from None
    query = parse_qs(parts.query)
    keep_secret(parts.password or "", unquote(parts.password or ""), *query.get("password", []))
    if not parts.path[1:] or "dbname" in query or "@" in parts.path or parts.netloc.count("@") > 1 or parts.fragment:
        raise unreadable
    path = parts.path.removesuffix(SUFFIX) + SUFFIX
    name = unquote(path[1:])
    if len(name.encode()) > 63:
        raise CrawlError(f"The database name '{name}' is too long: choose one of at most 63 bytes.")
    host = query.get("host", [parts.hostname or "localhost"])[0]
    host = "localhost" if host in ("127.0.0.1", "::1") else host
    suite_url = f"{parts.scheme}://{parts.netloc}{path}" + (f"?{parts.query}" if parts.query else "")
    return Location(suite_url, name, f"{host}:{query.get('port', [port])[0]}/{name}")
