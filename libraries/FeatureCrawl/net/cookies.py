"""A browser context's cookies, on requests outside the browser. Each cookie is as Playwright describes it."""

import time
from collections.abc import Iterable
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from FeatureCrawl.model.observation import Exchange
from FeatureCrawl.net.connections import is_loopback

Cookie = dict[str, Any]


def cookie_header(cookies: Iterable[Cookie], url: str) -> dict[str, str]:
    parts = urlsplit(url)
    safe = parts.scheme == "https" or is_loopback(url)

    def goes(cookie: Cookie) -> bool:
        domain, path = cookie["domain"], cookie["path"].rstrip("/")
        at_home = f".{parts.hostname}".endswith(domain) if domain.startswith(".") else parts.hostname == domain
        below = f"{parts.path}/".startswith((f"{path}/", f"{path};"))
        return bool(at_home) and below and (safe or not cookie.get("secure"))

    header = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies if goes(cookie))
    return {"cookie": header} if header else {}


def cookies_set_by(answer: Exchange) -> list[Cookie]:
    parts, cookies = urlsplit(answer.request.url), []
    for line in answer.headers.get("set-cookie", "").splitlines():
        (name, _, value), *rest = (piece.strip().partition("=") for piece in line.split(";"))
        said = {key.lower(): text for key, _, text in rest}
        cookies.append(
            {
                "name": name,
                "value": value,
                "domain": f".{said['domain'].lstrip('.')}" if said.get("domain") else parts.hostname,
                "path": said.get("path") or parts.path.rpartition("/")[0] or "/",
                "httpOnly": "httponly" in said,
                "secure": "secure" in said,
                "expires": _expiry(said),
            }
        )
    return [cookie for cookie in cookies if cookie["name"]]


def _expiry(said: dict[str, str]) -> float:
    """-1 stands for the end of the session."""
    try:
        if "max-age" in said:
            return max(1, time.time() + int(said["max-age"]))
        return max(1, parsedate_to_datetime(said["expires"]).timestamp())
    except (KeyError, ValueError):
        return -1
