"""Reading an error out of an API answer."""

import re
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Exchange, parse_json

NETWORK_ERROR = re.compile(r"Failed to fetch|Network ?Error|ERR_BLOCKED_BY_CLIENT|Load failed", re.I)
_NOT_JSON = re.compile(r"not valid JSON|end of JSON input|in JSON at position")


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
    graphql = "query" in call or "graphql" in answer.request.url.lower()
    if graphql and isinstance(errors, list) and errors:
        return _as_code(jmespath.search("[0].extensions.code", errors)) or "graphql"
    named = error.get("code") if isinstance(error, dict) else error[0] if isinstance(error, list) and error else error
    code = _as_code(named) or _as_code(body.get("code"))
    if error and ("jsonrpc" in body or "method" in call):
        return code or "jsonrpc"
    if answer.status >= 400:
        return code
    return (code or "error") if body.get("ok") is False else ""


def _as_code(value: Any) -> str:
    """A value that can stand in an id. A sentence cannot: it may differ from run to run."""
    plain = isinstance(value, str | int) and not isinstance(value, bool)
    return str(value) if plain and re.fullmatch(r"[\w.-]{1,60}", str(value)) else ""
