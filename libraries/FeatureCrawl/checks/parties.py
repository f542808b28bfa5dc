"""Telling the application's own servers from a third party's."""

from collections.abc import Collection, Iterator
from typing import Any

from FeatureCrawl.model.observation import Observation, Request, Site
from FeatureCrawl.model.urls import origin

THIRD_PARTY = "a third party's; if it is yours, add it to app.origins"
_SHORTEST_SECRET, _SHORTEST_VALUE = 12, 6


def stranger(url: str, site: Site, *visits: Observation | None) -> str:
    """The excuse for a fault at this address, or "". What the visits show to be the application's API has none."""
    own = site.owns(url) or any(_is_its_api(origin(url), site, seen) for seen in visits if seen)
    return "" if own else THIRD_PARTY


def unlisted_api(seen: Observation, site: Site, tokens: Collection[str], login_origins: Collection[str]) -> str:
    """Another origin that gets one of the persona's `tokens` and whose data the page draws, or ""."""
    drawn = seen.view.texts.visible
    for call in seen.api_calls:
        server, secrets = origin(call.request.url), _secrets(call.request)
        is_another = not site.owns(call.request.url) and server not in login_origins
        has_a_token = any(secret.rpartition(" ")[2] in tokens for secret in secrets)
        if is_another and has_a_token and call.status < 300 and drawn.intersection(_strings(call.json)):
            return server
    return ""


def _is_its_api(server: str, site: Site, seen: Observation) -> bool:
    """It gets the persona's credentials, or the page draws its data."""
    calls = [call for call in seen.api_calls if origin(call.request.url) == server]
    own = {secret for one in seen.exchanges if site.owns(one.request.url) for secret in _secrets(one.request)}
    drawn = {text for text in seen.view.texts.values if len(text) >= _SHORTEST_VALUE}
    return any(
        call.request.headers.get("authorization", "").lower().startswith("bearer ")
        or own.intersection(_secrets(call.request))
        or (call.status < 300 and drawn.intersection(_strings(call.json)))
        for call in calls
    )


def _secrets(request: Request) -> set[str]:
    cookies = (pair.partition("=")[2] for pair in request.headers.get("cookie", "").split(";"))
    headers = (value for name, value in request.headers.items() if "auth" in name or "token" in name)
    return {value for value in (*cookies, *headers) if len(value) >= _SHORTEST_SECRET}


def _strings(value: Any) -> Iterator[str]:
    stack = [value]
    while stack:
        if isinstance(value := stack.pop(), dict | list):
            stack.extend(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str):
            yield value
