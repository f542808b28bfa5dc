"""Addresses through which an application sends many operations. Letting a whole one pass would open the guard."""

import re
import shlex
from urllib.parse import parse_qsl, urlsplit

from FeatureCrawl.model.observation import Request

UNNAMED = "FIELD=VALUE"
"""Stands in a `walk.reads` line for a test of the body that only the user can write. As it is, it lets nothing pass."""

_SCRIPT = re.compile(r"\.(php\d?|as[hmp]x?|jsp|do|action|cgi|pl|cfm|svc|dll)$", re.I)
_FOR_ANYTHING = re.compile(r"(|v\d+|.*(api|rpc|ajax|graphql)|gql|soap|batch|exec(ute)?|dispatch|call|command)", re.I)
_OPERATION_KEYS = ("method", "action", "op", "cmd", "do", "task", "r", "rest_route")


def narrowed(place: str, request: Request) -> list[str]:
    """The words of a `walk.reads` line after its method, for a request whose body names no operation."""
    url = urlsplit(request.url)
    query = parse_qsl(url.query)
    if named := [f"{key}={value}" for key, value in query if key in _OPERATION_KEYS and "*" not in value]:
        pairs = (pair if (pair := f"{key}={value}") in named else f"{key}=*" for key, value in query)
        return [shlex.quote(f"{place}?{'&'.join(pairs)}")]
    last = url.path.rstrip("/").rpartition("/")[2]
    shared = request.method == "WS" or _SCRIPT.search(last) or _FOR_ANYTHING.fullmatch(last)
    return [place, UNNAMED] if shared else [place]
