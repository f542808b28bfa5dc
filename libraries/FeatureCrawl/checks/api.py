"""Reading an error out of an API answer."""

import re
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, parse_json

NETWORK_ERROR = re.compile(r"Failed to fetch|Network ?Error|ERR_BLOCKED_BY_CLIENT|Load failed", re.I)
_NOT_JSON = re.compile(r"not valid JSON|end of JSON input|in JSON at position")
# What stands around data, or in its place. A body with other values is a record, which may be about an error.
_ENVELOPE = re.compile(
    r"ok|success|status(?:_?code)?|(?:err(?:or)?_?)?(?:code|no|message|msg|type|description)"
    r"|error(?:_?id)?|details?|reason|exception|stack|trace|path|time(?:stamp)?"
    r"|(?:request|trace|correlation)_?id|meta|version",
    re.I,
)
_DONE = re.compile(r'"?(?:ok|done|success|true|saved|queued|accepted)[.!"]?', re.I)
_NO_ERROR = ("0", "ok", "none", "null", "false", "no", "success")
_GRAPHQL_CALL = {"query", "operationName", "extensions"}
_UNKNOWN_HASH = re.compile(r"PersistedQueryNot(?:Found|Supported)|PERSISTED_QUERY_NOT_(?:FOUND|SUPPORTED)")


def failed_check(answer: Exchange, expression: str | None) -> str:
    """The check that a page's own request fails, or ""."""
    if answer.stale or answer.top or answer.redirects:
        return ""
    if answer.is_api:
        return api_error(answer, expression)
    return f"http:{answer.status}" if answer.status >= 400 and answer.type != "Other" else ""


def echoes(message: str, answers: list[Exchange], expression: str | None = None) -> bool:
    """Whether an error only passes on what a failed API call among these said."""
    for answer in answers:
        if not (answer.is_api and (check := failed_check(answer, expression))):
            continue
        words = [*error_texts(answer), *([str(answer.status)] if answer.status >= 400 else [])]
        words += [check.removeprefix("api:")] if check != "api:error" else []
        if any(re.search(rf"(?<![\w:]){re.escape(word)}(?!\w)", message) for word in words):
            return True
        if answer.json is None and _NOT_JSON.search(message):
            return True
    return False


def api_error(answer: Exchange, expression: str | None) -> str:
    """The check that this answer fails, `api:<code>` or `http:<status>`, or ""."""
    if expression:
        try:
            code = jmespath.search(expression, {"status": answer.status, "body": answer.json})
        except JMESPathError:
            if answer.json is not None:
                raise CrawlError(
                    "signals.api_error fails on an answer's body: guard its functions against null."
                ) from None
            code = None
        if code:
            return f"api:{_as_code(code) or 'error'}"
        # The expression speaks of JSON. A server's own error page is an error whatever it says.
        return f"http:{answer.status}" if answer.status >= 400 and answer.json is None else ""
    asked = parse_json(answer.request.body)
    bodies = answer.json if isinstance(answer.json, list) and isinstance(asked, list) else [answer.json]
    for body in bodies:
        if isinstance(body, dict) and (code := _code_in(body, answer, asked)):
            return f"api:{code}"
    return f"http:{answer.status}" if answer.status >= 400 else ""


def only_acknowledges(answer: Exchange) -> bool:
    """Whether an answer says that something was done, and holds nothing."""
    if (
        not 200 <= answer.status < 300
        or answer.endless
        or "attachment" in answer.headers.get("content-disposition", "")
    ):
        return False
    if isinstance(body := answer.json, dict):
        says_so = any(body.get(name) is True for name in ("ok", "success")) or _DONE.fullmatch(str(body.get("status")))
        holds_data = any(value and isinstance(value, dict | list) for value in body.values())
        return bool(says_so) and not holds_data and all(_ENVELOPE.fullmatch(key) for key in body)
    return len(answer.body) < 100 and bool(_DONE.fullmatch(answer.text.strip()) or answer.status in (202, 204))


def is_handshake(answer: Exchange, later: list[Exchange]) -> bool:
    """The server did not know a persisted query's hash, and the client then sent the query itself."""
    path = answer.request.url.partition("?")[0]
    again = (one.request for one in later if one.request.url.partition("?")[0] == path)
    return bool(_UNKNOWN_HASH.search(answer.text[:1000])) and any(
        '"query"' in request.body or re.search("[?&]query=", request.url) for request in again
    )


def error_texts(answer: Exchange) -> list[str]:
    """The sentences in which an answer may explain its error."""
    said = jmespath.search(
        "[error, error.message, error.data.message, errors[0].message, message, detail]", answer.json
    )
    return [text for text in said or () if isinstance(text, str) and len(text) > 3]


def _code_in(body: dict[str, Any], answer: Exchange, asked: Any) -> str:
    call = asked[0] if isinstance(asked, list) and asked else asked
    call = call if isinstance(call, dict) else {}
    errors, error = body.get("errors"), body.get("error")
    if isinstance(errors, list) and errors and _is_graphql(answer, call, body):
        return _as_code(jmespath.search("[0].extensions.code", errors)) or "graphql"
    named = error.get("code") if isinstance(error, dict) else error[0] if isinstance(error, list) and error else error
    code = _as_code(named) or _as_code(body.get("code"))
    if error and ("jsonrpc" in body or "method" in call):
        return code or "jsonrpc"
    if answer.status >= 400:
        return code
    return (code or "error") if body.get("ok") is False or _says_it_failed(body) else ""


def _is_graphql(answer: Exchange, call: dict[str, Any], body: dict[str, Any]) -> bool:
    """By the call, or by the shape that the specification gives an answer."""
    request = answer.request
    if _GRAPHQL_CALL & call.keys() or "graphql" in f"{request.url} {request.headers.get('content-type')}".lower():
        return True
    first = body["errors"][0]
    if not (isinstance(first, dict) and "message" in first and body.keys() <= {"data", "errors", "extensions"}):
        return False
    located = first.keys() & {"locations", "path", "extensions"} or re.search(r"[?&]query=[^&]*(?:\{|%7B)", request.url)
    return isinstance(body.get("data"), dict | None) and bool(located or (body.get("data", {}) is None))


def _says_it_failed(body: dict[str, Any]) -> bool:
    data = [key for key, value in body.items() if value and not _ENVELOPE.fullmatch(key)]
    if body.get("success") is False:
        return "id" not in data and len(set(data) - {"data", "errors"}) < 2
    error, status = body.get("error"), body.get("status")
    if data or body.get("success") or body.get("ok"):
        return False
    if isinstance(status, str) and not status.isdigit():
        # Any other word is the state of something, such as a job that failed.
        return status.lower() in ("error", "fail")
    said = error.get("code", any(error.values())) if isinstance(error, dict) else error
    return bool(said) and str(said).lower() not in _NO_ERROR


def _as_code(value: Any) -> str:
    """A value that can stand in an id. A sentence cannot: it may differ from run to run."""
    plain = isinstance(value, str | int) and not isinstance(value, bool)
    return str(value) if plain and re.fullmatch(r"[\w.-]{1,60}", str(value)) else ""
