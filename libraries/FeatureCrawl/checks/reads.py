"""Telling a request that only reads from one that may write. What is unknown or cannot be parsed is a write."""

import json
import shlex
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jmespath
from jmespath.exceptions import JMESPathError

from FeatureCrawl.checks.shared_address import narrowed
from FeatureCrawl.config.rules import RequestRule
from FeatureCrawl.model.observation import Request, parse_json
from FeatureCrawl.model.urls import address, matches, origin, route

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
# These are part of banked addresses, so one more would void refusals.
_NAMING_KEYS = ("method", "operationName", "action", "op", "type")
_SUGGESTED_KEYS = (*_NAMING_KEYS, "call", "cmd", "task", "__EVENTTARGET")
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions", "id"}


def items(request: Request) -> list[Any]:
    """The calls in a body: one, or each of a batch. None stands for a body that cannot be parsed."""
    body = parse_json(request.body)
    if isinstance(body, list) and body and all(isinstance(item, dict) for item in body):
        return body
    if body is None and "x-www-form-urlencoded" in request.headers.get("content-type", ""):
        pairs = parse_qsl(request.body, keep_blank_values=True)
        # A name that is given twice may mean either value to the server.
        return [dict(pairs), dict(reversed(pairs))]
    return [body]


def method_of(request: Request) -> str:
    """The method, as a server that honours overrides takes it."""
    overrides = [request.headers.get(name) for name in _OVERRIDES]
    overrides.append(dict(parse_qsl(urlsplit(request.url).query)).get("_method"))
    unsafe = [method.upper() for method in overrides if method and method.upper() not in SAFE_METHODS]
    return unsafe[0] if unsafe else request.method


def _graphql(item: Any) -> bool | None:
    """True for a GraphQL query or subscription, False for a mutation, None for anything else."""
    if isinstance(item, dict) and item.get("type") in ("subscribe", "start"):
        item = item.get("payload")
    if not isinstance(item, dict) or not isinstance(query := item.get("query"), str) or "{" not in query:
        return None
    from graphql.error import GraphQLError
    from graphql.language import OperationDefinitionNode, OperationType, parse

    try:
        definitions = parse(query, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return False if "mutation" in query else None
    operations = [node for node in definitions if isinstance(node, OperationDefinitionNode)]
    named = [node for node in operations if node.name and node.name.value == item.get("operationName")]
    if any(node.operation is OperationType.MUTATION for node in named or operations):
        return False
    return True if operations and set(item) <= _GRAPHQL_KEYS else None


def _holds(expression: str, globs: tuple[str, ...], item: Any) -> bool:
    try:
        value = jmespath.search(expression, item)
    except JMESPathError:
        return False
    text = value if isinstance(value, str) else json.dumps(value)
    return value is not None and any(fnmatchcase(text, glob) for glob in globs)


def _fits(rule: RequestRule, request: Request, item: Any, base: str) -> bool:
    # An address without an origin is the application's.
    home = "://" in rule.address or origin(request.url) == origin(base)
    addressed = home and rule.method == method_of(request) and matches([rule.address], request.url, base)
    return addressed and all(_holds(expression, globs, item) for expression, globs in rule.body)


def matches_rules(rules: Iterable[RequestRule], request: Request, base: str) -> bool:
    return all(any(_fits(rule, request, item, base) for rule in rules) for item in items(request))


def matches_a_rule(rules: Iterable[RequestRule], request: Request, base: str) -> bool:
    """Whether any call in the request does."""
    return any(_fits(rule, request, item, base) for rule in rules for item in items(request))


def is_read(request: Request, rules: list[RequestRule], base: str) -> bool:
    """A safe method, a GraphQL query or a match of a rule. A batch is a read only if each call in it is."""
    if _graphql(dict(parse_qsl(urlsplit(request.url).query))) is False:
        return False
    if (method := method_of(request)) in SAFE_METHODS:
        return True
    raw_graphql = request.headers.get("content-type", "").startswith("application/graphql")
    for item in [{"query": request.body}] if raw_graphql and parse_json(request.body) is None else items(request):
        graphql = _graphql(item)
        if graphql is False:
            return False
        if not (graphql and method in ("POST", "WS")) and not any(_fits(rule, request, item, base) for rule in rules):
            return False
    return True


def call_names(request: Request, keys: Sequence[str] = _NAMING_KEYS) -> list[str]:
    """What the calls in a body are named, where one address serves many."""
    names = []
    for item in items(request):
        fields = item if isinstance(item, dict) else {}
        key = next((key for key in keys if isinstance(fields.get(key), str)), "")
        names += [f"{key}={fields[key]}"] if key else []
    return list(dict.fromkeys(names))


def call_of(request: Request) -> str:
    return " ".join([request.method, address(request.url), *call_names(request)[:1]])


def rule_for(request: Request, rules: list[RequestRule], base: str) -> str:
    """The `walk.reads` line that would let this request pass. No line lets a GraphQL mutation pass."""
    if any(_graphql(item) is False for item in (*items(request), dict(parse_qsl(urlsplit(request.url).query)))):
        return ""
    site = "" if origin(request.url) == origin(base) else origin(request.url)
    place = site + route(urlsplit(request.url).path).replace("{id}", "*").replace("%3A", ":")
    unmatched = [item for item in items(request) if not any(_fits(rule, request, item, base) for rule in rules)]
    names = call_names(Request(request.method, request.url, json.dumps(unmatched[:1])), _SUGGESTED_KEYS)
    names = [name for name in names if not name.endswith("=")]
    words = [place, *(shlex.quote(name[:100]) for name in names)] if names else narrowed(place, request)
    return " ".join([method_of(request), *words])
