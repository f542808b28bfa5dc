"""Turning the extension's JSON into observations."""

import base64
import re
from dataclasses import replace
from typing import Any

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import Control, Exchange, Message, Notice, Observation, Request, Signal, Texts, View
from FeatureCrawl.model.offers import Pressable

SELECTOR_KEYS = {
    "menu": "walk.menu",
    "records": "walk.records",
    "refusal": "signals.refusal",
    "errorPanel": "signals.error_panel",
    "loggedIn": "login.logged_in",
}


def answer_from(data: dict[str, Any]) -> Exchange:
    asked = data["request"]
    request = Request(asked["method"], asked["url"], asked.get("body") or "", asked["headers"])
    fields = {key: value for key, value in data.items() if key not in ("request", "body")}
    return Exchange(request, body=base64.b64decode(data.get("body") or ""), **fields)


def _message_from(data: dict[str, Any]) -> Exchange:
    headers, body = {"content-type": data.get("kind", "")}, base64.b64decode(data["body"])
    return Exchange(Request("WS", data["url"]), 200, headers, body, oversize=data.get("oversize", False))


def controls_from(found: list[dict[str, Any]]) -> tuple[Control, ...]:
    return tuple(Control(**control) for control in found)


def pressable_from(data: dict[str, Any]) -> Pressable:
    options = tuple(map(tuple, data.get("options", ())))
    return replace(Pressable(**data), options=options)


def view_from(data: dict[str, Any]) -> View:
    if bad := data.get("badSelector"):
        raise CrawlError(f"{SELECTOR_KEYS[bad]} is not a valid selector: mend it.")
    fields = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key): value for key, value in data.items()}
    for name in ("refusal", "error_panel", "spinner"):
        fields[name] = Signal(**fields[name]) if fields[name] else None
    fields["notices"] = tuple(Notice(**notice) for notice in fields["notices"])
    fields["texts"] = Texts(**{kind: frozenset(texts) for kind, texts in fields["texts"].items()})
    fields.update(links=controls_from(fields["links"]), rows=controls_from(fields["rows"]))
    fields.update({name: tuple(fields[name]) for name in ("typed", "hidden_values", "frames")})
    return View(**fields)


def absorb(visit: Observation, reading: dict[str, Any]) -> None:
    """Add a reading to the visit: its events, and the view if it has one."""
    events = reading["events"]
    visit.exchanges += map(answer_from, events["answers"])
    visit.messages += map(_message_from, events["messages"])
    visit.errors += [Message(**error) for error in events["errors"]]
    visit.console += [Message(**entry) for entry in events["console"]]
    visit.failures += [
        Message(failure["reason"], failure["url"], kind=failure["type"]) for failure in events["failures"]
    ]
    visit.dialogs += [Message(**dialog) for dialog in events["dialogs"]]
    visit.popups += events["popups"]
    visit.unanswered += events["unanswered"]
    visit.fallout.update(reading.get("fallout", ()))
    visit.handled.update(reading.get("handled", ()))
    if "failure" in reading:
        visit.failure = reading["failure"]
    if "view" in reading:
        visit.view = view_from(reading["view"])
