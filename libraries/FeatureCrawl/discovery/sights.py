"""Telling what the browser found on a page from what its markup says by itself."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote, unquote_plus

from FeatureCrawl.checks.api import only_acknowledges
from FeatureCrawl.checks.gate import Gate
from FeatureCrawl.checks.wording import has_words, neutral, telling
from FeatureCrawl.config.schema import Signals
from FeatureCrawl.model.observation import Control, Exchange, Observation, Request, Texts, parse_json
from FeatureCrawl.model.reading import Link
from FeatureCrawl.model.sight import Call, Sight, dress_of
from FeatureCrawl.model.urls import identity
from FeatureCrawl.reading.answer import read_answer
from FeatureCrawl.reading.page import read_page
from FeatureCrawl.sessions.caller import documents_of, without_keys
from FeatureCrawl.sessions.credentials import Credentials

_MOST_VALUES_SOUGHT = 2000
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def links_in_the_markup(seen: Observation) -> tuple[list[Link], Texts]:
    document = seen.document
    if not (document and document.is_html and seen.loaded):
        return [], Texts()
    reading = read_page(document.text, document.request.url)
    return list(reading.links), reading.texts


def note_links(sight: Sight, written: Sequence[Link], outline: str, url: str, records: Iterable[Control] = ()) -> None:
    """`written` are the links of the page's markup, and `outline` is the page as it is drawn now."""
    drawn = read_page(outline, url).links
    states: dict[tuple[str, str], list[Link]] = {}
    for link in drawn:
        states.setdefault((identity(link.url), link.label), []).append(link)
    for link in (link for link in written if not link.download):
        same = states.get((identity(link.url), link.label), [])
        same = [other for other in same if other.like == link.like] or same
        shown = any(other.shown for other in same)
        if shown or not sight.way:
            sight.shown += [(dress_of(link), identity(link.url), shown)] if same or not sight.way else []
        sight.likes.add(link.like)
        sight.scripted |= {link.like} if any(other.scripted for other in same) else set()
    known = {identity(link.url) for link in written}
    chosen = {record.url for record in records}
    sight.links = [
        replace(link, role="record", leads=True) if link.url in chosen else link
        for link in {(link.url, link.like): link for link in drawn if link.shown}.values()
        if link.url in chosen or identity(link.url) not in known
    ]


def note_calls(sight: Sight, seen: Observation, gate: Gate, credentials: Credentials) -> None:
    documents = documents_of(seen)
    for whole in seen.api_calls:
        request = whole.request
        reads = gate.site.owns(request.url) and request.method != "OPTIONS" and gate.is_read(request)
        for answer in slots_of(whole) if reads and whole.status < 400 and not only_acknowledges(whole) else ():
            keyless = without_keys(answer.request, credentials, documents)
            sight.keys |= keyless.keys
            sight.key_sources |= keyless.key_sources
            sight.calls.append(Call(keyless.request, is_drawn(answer, seen.view.texts)))
    sight.made_up = _made_up(sight.calls, seen)


def _made_up(calls: Sequence[Call], seen: Observation) -> list[str]:
    sent = {value for call in calls for value in _UUID.findall(call.request.url + call.request.body)}
    answers = [answer for answer in seen.exchanges if answer.top or answer.is_api]
    untold = (value for value in sent if value not in seen.asked + seen.url)
    return sorted(value for value in untold if not any(value.encode() in answer.body for answer in answers))


def is_drawn(answer: Exchange, page: Texts) -> bool:
    """Whether the page shows any of an answer's values as data. The rest is layout, labels and bookkeeping."""
    drawn, cells = "\n".join(page.values | page.prose), set(map(neutral, page.values | page.prose))
    values = [text for text in read_answer(answer, Signals()).texts.visible if telling(text)]
    return any(neutral(text) in cells for text in values) or any(
        has_words(drawn, text) for text in sorted(values)[:_MOST_VALUES_SOUGHT] if len(text) > 5
    )


def is_by_script(drawn: Texts, written: Texts) -> bool:
    """Whether most of what it says is not in its markup."""
    said = [text for text in drawn.values or drawn.prose or drawn.labels if telling(text)]
    return 2 * sum(text not in written.visible for text in said) > len(said) or not written.visible - written.labels


def slots_of(answer: Exchange) -> Iterator[Exchange]:
    """Each call of a batch by itself, with its part of the answer."""
    request, results = answer.request, answer.json
    calls = parse_json(request.body)
    if not isinstance(results, list) or len(results) < 2:
        yield answer
    elif isinstance(calls, list) and len(calls) == len(results) and all(isinstance(call, dict) for call in calls):
        by_id = {str(result.get("id")): result for result in results if isinstance(result, dict)}
        for call, result in zip(calls, results, strict=True):
            own = by_id.get(str(call["id"]), result) if "id" in call else result
            yield _with(answer, replace(request, body=json.dumps([call])), [own])
    elif len(names := request.url.partition("?")[0].rpartition("/")[2].split(",")) == len(results):
        for number, (name, result) in enumerate(zip(names, results, strict=True)):
            yield _with(answer, _slot_of_an_address(request, names, number, name), [result])
    else:
        yield answer


def _slot_of_an_address(request: Request, names: list[str], number: int, name: str) -> Request:
    """The path names the calls, and a parameter holds the arguments of each under its number."""

    def only_its_own(pair: re.Match[str]) -> str:
        arguments = parse_json(unquote_plus(pair[0]))
        own = {"0": arguments[str(number)]} if isinstance(arguments, dict) and str(number) in arguments else {}
        return quote(json.dumps(own, separators=(",", ":")), safe="")

    url = request.url.replace(",".join(names), name, 1)
    return replace(request, url=re.sub(r"(?<==)(?:%7B|\{)[^&#]*", only_its_own, url, flags=re.I))


def _with(answer: Exchange, request: Request, body: object) -> Exchange:
    return replace(
        answer, request=request, body=json.dumps(body).encode(), headers={"content-type": "application/json"}
    )
