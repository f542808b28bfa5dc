"""A plain GET to the application, outside the browser."""

import base64
import ipaddress
import socket
import ssl
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlsplit

from FeatureCrawl.config import Config
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret, redact_url, secret_from_env
from FeatureCrawl.model.urls import origin


class Unreachable(CrawlError):
    """No HTTP answer came."""


@dataclass(frozen=True)
class Answer:
    """Header names are in lower case."""

    status: int
    headers: dict[str, str] = field(repr=False)
    body: bytes = field(repr=False)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _connect(address: tuple[str, int], *more: Any) -> socket.socket:
    """Chromium takes every name under `.localhost` for this machine, whatever the system's resolver knows."""
    host, port = address
    return socket.create_connection(("localhost" if host.lower().endswith(".localhost") else host, port), *more)


class _AsChromium(urllib.request.AbstractHTTPHandler):
    def do_open(self, http_class: Any, req: urllib.request.Request, **settings: Any) -> Any:
        def connection(*args: Any, **more: Any) -> HTTPConnection:
            made: HTTPConnection = http_class(*args, **more)
            made._create_connection = _connect  # type: ignore[attr-defined]
            return made

        return super().do_open(connection, req, **settings)


class _Http(_AsChromium, urllib.request.HTTPHandler):
    pass


class _Https(_AsChromium, urllib.request.HTTPSHandler):
    pass


def get(config: Config, url: str, *, base: str = "", seconds: float | None = None) -> Answer:
    """Follows no redirect. The application's credentials go with it, unless `base` is given and is another origin."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(_Http())
    if url.startswith("https:"):
        opener.add_handler(_Https(context=_tls(config)))
    if not is_loopback(url):
        opener.add_handler(urllib.request.ProxyHandler())
    request = urllib.request.Request(url, headers=_credentials(config) if origin(base or url) == origin(url) else {})
    limit = int(config.limits.answer_mb * 1_000_000)
    try:
        with opener.open(request, timeout=seconds or config.limits.load_seconds) as answer:
            headers = {name.lower(): value for name, value in answer.headers.items()}
            status, body = answer.status, answer.read(limit + 1)
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise CrawlError(
                f"The certificate of {origin(url)} is not trusted ({cause.verify_message}):"
                " set app.insecure_tls = true to accept it."
            ) from None
        raise Unreachable(
            f"The application does not answer at {redact_url(url)} ({getattr(cause, 'strerror', None) or cause}):"
            " start it, or mend its address."
        ) from None
    if len(body) > limit:
        raise CrawlError(
            f"The answer of {redact_url(url)} is over {config.limits.answer_mb:g} MB: raise limits.answer_mb."
        )
    return Answer(status, headers, body)


def _tls(config: Config) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if config.app.insecure_tls:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _credentials(config: Config) -> dict[str, str]:
    headers = {}
    for name, variable in config.app.headers_env.items():
        headers[name] = secret_from_env(variable, f"the value of the header {name}").strip()
        if not (headers[name].isascii() and headers[name].isprintable()):
            raise CrawlError(f"{variable} cannot be sent as a header: set it to one line of ASCII.")
    if config.app.basic_auth_env:
        login = secret_from_env(config.app.basic_auth_env, "user:password for HTTP basic auth")
        encoded = base64.b64encode(login.encode()).decode()
        keep_secret(encoded, login.partition(":")[2])
        headers["Authorization"] = f"Basic {encoded}"
    return headers
