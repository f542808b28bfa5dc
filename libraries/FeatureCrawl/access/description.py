"""Finding the OpenAPI description that an application links to, or serves at a usual address."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from FeatureCrawl.listed import routes_in
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, Site
from FeatureCrawl.model.urls import address

USUAL = (
    "/openapi.json", "/openapi.yaml", "/api/openapi.json", "/api/schema/", "/swagger.json", "/swagger.v1.json",
    "/swagger/v1/swagger.json", "/v3/api-docs", "/v2/api-docs",
)  # fmt: skip
_NAMES_ONE = re.compile(r"openapi|swagger|api-?docs|schema", re.I)


def find_description(
    site: Site, links: Iterable[str], fetch: Callable[[Sequence[str]], Sequence[Exchange | None]]
) -> str:
    """Its address, or ""."""
    linked = [url for url in links if site.owns(url) and _NAMES_ONE.search(address(url))]
    for answer in fetch(list(dict.fromkeys([*linked, *map(site.url, USUAL)]))):
        with suppress(CrawlError):
            if answer and answer.status == 200 and routes_in(answer.body, answer.request.url):
                return address(answer.request.url)
    return ""
