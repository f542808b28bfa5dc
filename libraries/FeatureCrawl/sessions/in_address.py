"""A session that has no cookie, and is a parameter of each address."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from FeatureCrawl.model.observation import Site
from FeatureCrawl.model.redaction import keep_secret
from FeatureCrawl.model.urls import address

_PARAMETER = re.compile(r"([;?&])([\w.-]+)=([^;?&#/]{12,})")


def candidates(urls: Iterable[str]) -> list[tuple[str, str]]:
    """The parameters that say nothing of which page it is, as (`;name` or `?name`, value)."""
    found = (
        (f"{mark.replace('&', '?')}{name}", value)
        for url in urls
        for mark, name, value in _PARAMETER.findall(url.partition("#")[0])
        if value not in address(url)
    )
    return list(dict.fromkeys(found))


@dataclass
class AddressSession:
    """Another persona's address is that persona's session. So each address gets this one's value, or none.

    `known` gives the parameter once some login has shown that it holds the session.
    """

    site: Site
    known: Callable[[], str]
    parameter: str = ""
    value: str = field(default="", repr=False)

    def hold(self, parameter: str = "", value: str = "") -> None:
        keep_secret(value)
        self.parameter, self.value = parameter, value

    def as_mine(self, url: str) -> str:
        if not (parameter := self.parameter or self.known()) or not self.site.owns(url):
            return url
        name = parameter[1:]
        rest, hash_mark, fragment = url.partition("#")
        path, _, query = rest.partition("?")
        path = re.sub(rf";{re.escape(name)}=[^;/]*", "", path)
        pairs = [pair for pair in query.split("&") if pair and not pair.startswith(f"{name}=")]
        if self.value and parameter.startswith(";"):
            path += f"{parameter}={self.value}"
        elif self.value:
            pairs.append(f"{name}={self.value}")
        return path + ("?" if pairs else "") + "&".join(pairs) + hash_mark + fragment
