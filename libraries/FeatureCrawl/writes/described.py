"""The writes that no page sends: those that the config declares, and those that a description of the API lists."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from FeatureCrawl.config.forms import Request as Declared
from FeatureCrawl.listed import ListedRoute
from FeatureCrawl.model.observation import Request, Site
from FeatureCrawl.model.place import Place
from FeatureCrawl.model.urls import matches
from FeatureCrawl.sessions.tokens import csrf_token_in
from FeatureCrawl.writes.bodies import FORM
from FeatureCrawl.writes.courier import Courier
from FeatureCrawl.writes.judge import Ruling
from FeatureCrawl.writes.known import Known
from FeatureCrawl.writes.marks import mark_for
from FeatureCrawl.writes.probes import Probe, probe_name
from FeatureCrawl.writes.replays import not_repeated, replay
from FeatureCrawl.writes.write import Write, call_route, meant_method

OWN_TOKEN = "{csrf}"
_PART = re.compile(r"([^/?&=]*)[/=]\{([^}]*)\}")


def is_sent_by_a_page(route: ListedRoute, site: Site, sent: Iterable[Request]) -> bool:
    glob = re.sub(r"\{[^}]*\}", "{id}", route.template.partition("?")[0])
    return any(meant_method(request) == route.method and matches([glob], request.url, site.base) for request in sent)


@dataclass(frozen=True)
class Described:
    courier: Courier
    known: Known
    site: Site

    def declared(self, told: Declared, subjects: Sequence[str]) -> Iterator[Probe]:
        owner, as_json = told.allowed[0], not isinstance(told.body, str)
        body = json.dumps(told.body, default=str) if as_json else str(told.body)
        token = csrf_token_in(self._stores(owner))
        headers = {name.lower(): value.replace(OWN_TOKEN, token) for name, value in told.headers.items()}
        headers = {"content-type": "application/json" if as_json else FORM} | headers
        request = Request(told.method, self.site.url(told.url), body.replace(OWN_TOKEN, quote(token)), headers)
        target = self._write(owner, "declared", request, request.url, {}).target
        control = self.courier.make(target)

        def attempt(subject: str) -> Ruling:
            if not self.courier.is_made(target.write, control.changes):
                return not_repeated(target, control)
            return replay(self.courier, subject, target, control)

        for subject in (subject for subject in subjects if subject not in told.allowed):
            name = probe_name(target, self.courier.routes)
            yield Probe(subject, "api_write", target, name, "declared in forms.requests", partial(attempt, subject))

    def made_by(self, persona: str, route: ListedRoute, section: str) -> Write | str:
        """The write on records of the persona's own, or why they could not make it."""
        records = [self.known.own_record(persona, f"{word} {name}") for word, name in _PART.findall(route.template)]
        if not all(records):
            return "no record is known that its address could name"
        values = iter(quote(record.value, safe="") for record in records if record)
        url = self.site.url(re.sub(r"\{[^}]*\}", lambda _: next(values, "1"), route.template))
        page = records[-1].url if records and records[-1] else url
        why = ""
        for with_marks in (True, False):
            body, typed = self._body(persona, route, with_marks)
            is_json = "json" in route.content_type
            text = "" if body is None else json.dumps(body) if is_json else urlencode(body, doseq=True)
            headers = {"content-type": route.content_type if is_json else FORM} if text else {}
            write = self._write(persona, section, Request(route.method, url, text, headers), page, typed)
            write = replace(write, files=() if "multipart" in route.content_type else None)
            answered = self.courier.make(write.target)
            if self.courier.is_made(write, answered.changes) and answered.status < 400:
                return replace(write, changes=tuple(answered.changes))
            why = answered.doubt or f"sent by '{persona}', it answered {answered.status} and changed nothing"
            if not typed:
                break
        return why

    def _body(self, persona: str, route: ListedRoute, with_marks: bool) -> tuple[Any, dict[str, str]]:
        """The schema's sample with the persona's own records in it. A plain word may be free text, or one of a few."""
        body, typed = deepcopy(route.body), {}
        for way in route.references:
            holder = body
            for key in way[:-1]:
                holder = holder[key]
            if record := self.known.own_record(persona, next((key for key in way[::-1] if isinstance(key, str)), "")):
                is_number = isinstance(holder[way[-1]], int) and record.value.isdecimal()
                holder[way[-1]] = int(record.value) if is_number else record.value
        for name, value in body.items() if with_marks and isinstance(body, dict) else ():
            if isinstance(value, str) and value.isalpha() and (name,) not in route.references:
                body[name] = typed[name] = mark_for(route.template, name)
        return body, typed

    def _write(self, persona: str, section: str, request: Request, page: str, typed: Mapping[str, str]) -> Write:
        login = self.courier.logins.of(persona)
        home = tuple(filter(None, login.read([Request("GET", url) for url in login.entrances[:1]])))
        home = tuple(replace(answer, request=Request("GET", answer.request.url)) for answer in home)
        sent = login.as_a_call(request)
        return Write(
            persona, section, Place(page), sent, call_route(request), typed=typed, earlier=home, stores=login.stores()
        )

    def _stores(self, persona: str) -> dict[str, str]:
        return self.courier.logins.of(persona).stores()
