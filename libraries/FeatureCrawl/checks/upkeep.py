"""Requests that begin, keep or end a session or a socket, and change nothing else.

A word in an address proves nothing: `/invoices/7/verify` and `/training/sessions` are the application's own business.
The whole address must name nothing but the session, and the body must hold nothing but what a login needs.
"""

import re
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from FeatureCrawl.checks.reads import call_names, items, method_of
from FeatureCrawl.model.observation import Request, parse_json

# These are the words of programs and protocols, which are English whatever the application's language.
_LOGIN = r"log[io]n|signin|o?auth[2n]?|authenticat(?:e|ion)|authorize|oidc|openid|saml2?|sso|jwt|2fa|mfa|t?otp"
_SESSION = rf"{_LOGIN}|session"
_STEP = (
    rf"{_SESSION}|sessions|tokens?|verify|callback|consent|challenge|csrf|exchange|check|validate|init|start|pre"
    r"|prelogin|cookie|credentials|code|factor|acs|current|refresh|renew|keepalive"
)
_AROUND = r"api|v\d+|rest|web|app|ajax|json|rpc|php|aspx?|do|index|users?|accounts?|identity|connect|access|two"
_REFRESH = re.compile(r"\b(?:refresh|renew|keepalive)(?: (?:access )?(?:token|session))?$")
_BESIDE_A_SECRET = re.compile(
    r"[cx]srf|authenticity|verification|^_token$|^_?method$|remember|trust|stay|consent|allow|accept|submit|commit"
    r"|next|redirect|return|callback|client|scope|json|utf8",
    re.I,
)
_CSRF = re.compile(r"[cx]srf|authenticity|verification|^_token$", re.I)
_NAMES_A_SECRET = re.compile(r"token|code|ticket|assertion|proof|hash|signature|credential|pass|jwt|refresh", re.I)
_OPAQUE = re.compile(r"[\w+/=.~:-]{16,}", re.A)
_GRANT_FIELDS = {
    *("grant_type", "refresh_token", "code", "code_verifier", "redirect_uri", "scope", "audience", "resource"),
    *("client_id", "client_secret", "client_assertion", "client_assertion_type", "client_info", "state"),
}
# Engine.IO's and Socket.IO's, and the plain ones of many others.
_HEARTBEAT = re.compile(r"[12356](?:probe)?|4[01](?:/[^,]*,?)?(?:\{.*\})?|ping|pong|\s*", re.I)
_STOMP = re.compile(r"(?:CONNECT|STOMP|SUBSCRIBE|UNSUBSCRIBE|DISCONNECT)\r?\n(?:[^\r\n\0]+\r?\n)*\r?\n\0\s*")
_GREETINGS = ("ping", "pong", "connection_init", "complete", "stop", "heartbeat")
_PHOENIX = ("heartbeat", "phx_join", "phx_leave")
_SIGNALR_PING, _SEPARATOR = {"type": 6}, "\x1e"


def is_upkeep(request: Request, base: str = "") -> bool:
    """A token's refresh, or the greeting or heartbeat of a socket or of what stands in for one."""
    if request.method == "WS":
        return _only_greets(request.body)
    if method_of(request) != "POST":
        return False
    if _is_polling_upkeep(request) or _grant(request) == "refresh_token":
        return True
    words = _words(request, base)
    if not (_names_only(words) and _holds_only_secrets(request)):
        return False
    fields = _fields(request) or {}
    return bool(_REFRESH.search(" ".join(words))) or bool(fields.keys() & {"refresh_token", "refreshToken", "refresh"})


def could_be_an_order(request: Request) -> bool:
    """A socket's message that passes for a heartbeat, and that no protocol's own words mark as one."""
    body = parse_json(request.body)
    is_plain = _HEARTBEAT.fullmatch(request.body) and not request.body.startswith("40")
    is_a_word = isinstance(body, dict) and body.get("type") in set(_GREETINGS) - {"connection_init"}
    return request.method == "WS" and bool(is_plain or is_a_word)


def is_login_step(request: Request, base: str = "") -> bool:
    """A step of a login or a logout that does not carry the password, such as the exchange of a code for a token."""
    if _grant(request) == "authorization_code" and ends_in_a_login(request):
        return True
    if not (_names_only(words := _words(request, base)) and _holds_only_secrets(request)):
        return False
    if method_of(request) == "DELETE":
        return _has("sessions?|token|log[io]n|auth", [word for word in words if word != "current"][-1:])
    # An empty call to /tokens or /verify may as well make a token or verify something.
    return _has(_SESSION, words) or (bool(_secrets(request)) and _has("sessions|tokens?|verify|callback", words))


def ends_in_a_login(request: Request) -> bool:
    """Whether a login is the last thing that the address or the call names. It takes more to let a request pass."""
    words = [word for word in _words(request, "") if not re.fullmatch(_AROUND, word)]
    return _has(rf"{_SESSION}|sessions|token", words[-1:]) and not names_a_record(request.url)


def names_a_record(url: str) -> bool:
    return bool(re.search(r"/\d+(?:/|$)", urlsplit(url).path))


def _words(request: Request, base: str) -> list[str]:
    """The words of the path below the application's own, and the last word of the name of each call in the body."""
    path = unquote(urlsplit(request.url).path).removeprefix(urlsplit(base).path.rstrip("/")).partition(";")[0]
    text = " ".join([path, *(re.split("[=.]", name)[-1] for name in call_names(request))])
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return re.findall(r"[^\W_]+", re.sub(r"\b(log|sign|keep)[ _-](in|on|alive)\b", r"\1\2", text.replace("_", " ")))


def _has(kind: str, words: list[str]) -> bool:
    return any(re.fullmatch(kind, word) for word in words)


def _names_only(words: list[str]) -> bool:
    """Whether the words name the session alone. The first may be a service's name, if a login's follows."""
    known = words[1:] if _has(_LOGIN, words[1:]) else words
    last = [word for word in known if not re.fullmatch(r"json|php|aspx?|do", word)][-1:]
    return _has(_STEP, last) and all(re.fullmatch(f"{_STEP}|{_AROUND}", word) for word in known)


def _fields(request: Request) -> dict[str, Any] | None:
    """The fields of the one call in a body, or None if it has another shape."""
    if not request.body.strip():
        return {}
    item, *more = items(request)
    return item if isinstance(item, dict) and all(other == item for other in more) else None


def _secrets(request: Request) -> set[str]:
    return {
        name
        for name, value in (_fields(request) or {}).items()
        if _NAMES_A_SECRET.search(name) and not _CSRF.search(name) and isinstance(value, str)
        if _OPAQUE.fullmatch(value) or "refresh" in name.lower()
    }


def _holds_only_secrets(request: Request) -> bool:
    if (fields := _fields(request)) is None:
        return False
    data = fields.keys() - ({"id"} if "method" in fields else set())
    plain = (name for name in data if fields[name] and not _BESIDE_A_SECRET.search(name))
    return bool(_secrets(request)) or not any(plain)


def _grant(request: Request) -> str:
    """The kind of an OAuth request for a token."""
    fields = _fields(request) or {}
    proven = fields.get("code") or fields.get("refresh_token") or fields.keys() <= _GRANT_FIELDS
    return str(fields.get("grant_type", "")) if proven else ""


def _is_polling_upkeep(request: Request) -> bool:
    """Socket.IO and SignalR send over HTTP what they would send on a socket."""
    address = urlsplit(request.url)
    query = dict(parse_qsl(address.query))
    if "EIO" in query and query.get("transport") == "polling":
        # Version 3 puts its length before a packet.
        counted = re.fullmatch(r"(\d+):(.*)", request.body, re.S)
        whole = counted[2] if counted and int(counted[1]) == len(counted[2]) else request.body
        return bool(whole) and all(_HEARTBEAT.fullmatch(packet) for packet in whole.split(_SEPARATOR))
    if "negotiateVersion" in query and address.path.endswith("/negotiate"):
        return not request.body
    return "id" in query and request.body.endswith(_SEPARATOR) and _only_greets(request.body)


def _only_greets(message: str) -> bool:
    if message.endswith(_SEPARATOR):
        records = [parse_json(record) for record in message.split(_SEPARATOR)[:-1]]
        return all(
            one == _SIGNALR_PING or (isinstance(one, dict) and one.keys() == {"protocol", "version"}) for one in records
        )
    if _HEARTBEAT.fullmatch(message) or _STOMP.fullmatch(message):
        return True
    match parse_json(message):
        case [_, _, str(), str() as event, dict()] | {"topic": str(), "event": str() as event}:
            return event in _PHOENIX
        case {"command": command, "identifier": str()}:
            return command in ("subscribe", "unsubscribe")  # Action Cable
        case {"type": kind}:
            return kind in _GREETINGS
        case [*frames] if frames and all(isinstance(frame, str) for frame in frames):
            return all(not frame.strip() or _STOMP.fullmatch(frame) for frame in frames)  # in SockJS
    return False
