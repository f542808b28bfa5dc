"""A plain GET to the application, before any persona has logged in."""

import base64

from FeatureCrawl.config import Config
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.redaction import keep_secret, redact_url, secret_from_env
from FeatureCrawl.model.urls import origin
from FeatureCrawl.net.client import Client


def get(config: Config, url: str, *, base: str = "", seconds: float | None = None) -> Exchange:
    """Follows no redirect. The application's credentials go with it, unless `base` is given and is another origin."""
    request = Request("GET", url, headers=_credentials(config) if origin(base or url) == origin(url) else {})
    answer = Client(config.limits, config.app.insecure_tls).send_once(request, seconds or 0)
    if answer.oversize:
        raise CrawlError(
            f"The answer of {redact_url(url)} is over {config.limits.answer_mb:g} MB: raise limits.answer_mb."
        )
    return answer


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
