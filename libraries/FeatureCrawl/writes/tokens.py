"""Which parts of a write are credentials, and where another login finds its own: in the same kind of place."""

import re
import secrets
import string
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import unescape
from urllib.parse import unquote

from FeatureCrawl.access.routes import Routes
from FeatureCrawl.model.observation import Exchange, Request
from FeatureCrawl.model.parts import parts_of, with_part
from FeatureCrawl.model.redaction import keep_secret, looks_random
from FeatureCrawl.model.urls import identity
from FeatureCrawl.sessions.tokens import NAMES_A_CSRF_TOKEN, carried, could_be_a_token
from FeatureCrawl.writes.logins import Login
from FeatureCrawl.writes.marks import marks_in
from FeatureCrawl.writes.markup import Markup, read_markup
from FeatureCrawl.writes.write import Write, path_route

_NAMES_A_TOKEN = re.compile(r"token|authoriz|api.?key|sess|jwt|credential|secret", re.I)
_ONCE_ONLY = re.compile(r"idempoten|request.?(?:id|key)", re.I)
_CONTEXT = 24
_TOKEN = r"([\w+/=.%:|~-]{8,})"


@dataclass(frozen=True, eq=False)
class Token:
    """The `value` in `part`, after `prefix`, was kept in `store`, or stood in the answer to `source`.

    There a field or a meta tag `name` held it, or it came after the text `before`.
    """

    part: str
    value: str
    prefix: str = ""
    store: str = ""
    source: Request | None = None
    name: str = ""
    before: str = ""

    @property
    def is_a_login(self) -> bool:
        """It says who sends the request, where others guard against forgery."""
        return self.part[0] == "@" and not NAMES_A_CSRF_TOKEN.search(self.part) and self.source is None


Values = dict[str, str]
"""A login's own value for each token, by part."""


def tokens_of(write: Write, owner: Login, records: Collection[str]) -> tuple[Token, ...]:
    """`owner` is another login than the one that made the write. `records` are values that are known to name one."""
    tokens = []
    fields = {f"={field.name}" for field in write.form.fields}
    headers = {f"@{name}": value for name, value in carried(write.request).items() if name[0] != "?"}
    for part, text in (parts_of(write.request) | headers).items():
        prefix, space, value = text.rpartition(" ") if part[0] == "@" else ("", "", text)
        is_named = bool(NAMES_A_CSRF_TOKEN.search(part) or _NAMES_A_TOKEN.search(part))
        is_data = part in fields or value in records or marks_in(value) or value in write.place.url
        if not could_be_a_token(value) or (is_data and not NAMES_A_CSRF_TOKEN.search(part)):
            continue
        store = next((place for place, kept in write.stores.items() if kept == unquote(value) or kept == value), "")
        source = next((answer for answer in reversed(write.earlier) if value in _text_of(answer)), None)
        token = _token(part, value, prefix + space, store, source)
        is_kept_secret = store.startswith("cookie") or bool(_NAMES_A_TOKEN.search(store))
        if is_named or (looks_random(value) and (is_kept_secret or _is_new_for_each_login(token, owner))):
            keep_secret(value)
            tokens.append(token)
    return tuple(tokens)


def in_stores(tokens: Sequence[Token], stores: Mapping[str, str]) -> Values:
    """Where the browser keeps them. One that stood in a page may be good for that page alone."""
    kept = (token for token in tokens if not token.source or token.store.startswith(("cookie", "local", "session")))
    found = {token.part: stores.get(token.store) or stores.get(f"sent {token.part[1:]}", "") for token in kept}
    return {part: value for part, value in found.items() if value}


def in_answer(
    tokens: Sequence[Token], answer: Exchange, request: Request, routes: Routes
) -> Iterator[tuple[str, Values]]:
    """Each place in an answer that holds some of them, with its name. The form that sends `request` comes first."""
    markup, wanted = read_markup(answer), path_route(Request("GET", request.url), routes)
    forms = [(path_route(Request("GET", form.url), routes), form) for form in markup.writes]
    forms.sort(key=lambda pair: (identity(pair[1].url) != identity(request.url), pair[0] != wanted))
    places = [(f"form {name}", {key: held[-1] for key, held in form.values.items() if held}) for name, form in forms]
    own = sum(name == wanted for name, _ in forms)
    places.insert(own, ("meta", _metas(tokens, markup)))
    for place, held in places:
        if values := {token.part: held[token.name] for token in tokens if held.get(token.name)}:
            yield place, values
    found = {token: re.search(re.escape(token.before) + _TOKEN, _text_of(answer)) for token in tokens if token.before}
    if values := {token.part: match[1] for token, match in found.items() if match}:
        yield "text", values


def with_tokens(request: Request, tokens: Sequence[Token], values: Values) -> Request:
    """No token of the owner's stays in it. One for which there is no value is made up, or left out if it is a login."""
    keep_secret(*filter(could_be_a_token, values.values()))
    for token in tokens:
        value = values.get(token.part) or (None if token.is_a_login else made_up(token.value))
        request = with_part(request, token.part, value and token.prefix + value)
    for name in filter(_ONCE_ONLY.search, request.headers):
        request = with_part(request, f"@{name}", made_up(request.headers[name]))
    return request


def made_up(like: str) -> str:
    """A value of the same shape."""
    alphabets = (string.digits, "abcdef", string.ascii_lowercase, string.ascii_uppercase)
    return "".join(secrets.choice(next((signs for signs in alphabets if sign in signs), sign)) for sign in like)


def _token(part: str, value: str, prefix: str, store: str, source: Exchange | None) -> Token:
    if not source:
        return Token(part, value, prefix, store, name=part[1:])
    markup, text = read_markup(source), _text_of(source)
    fields = (name for form in markup.writes for name, held in form.values.items() if value in held)
    metas = (name for name, content in markup.metas.items() if content == value)
    name = part[1:] if part[0] == "=" else next(metas, "") or next(fields, "")
    start = text.index(value)
    return Token(part, value, prefix, store, source.request, name, text[max(0, start - _CONTEXT) : start])


def _metas(tokens: Sequence[Token], markup: Markup) -> dict[str, str]:
    """A page's one CSRF token serves under any name. Other tags only say what that name is."""
    general = (
        text for name, text in markup.metas.items() if NAMES_A_CSRF_TOKEN.search(name) and could_be_a_token(text)
    )
    token = next(general, "")
    return {each.name: token for each in tokens if NAMES_A_CSRF_TOKEN.search(each.part)} | markup.metas


def _is_new_for_each_login(token: Token, owner: Login) -> bool:
    answer = owner.read([token.source])[0] if token.source else None
    return bool(answer and answer.status < 300 and token.value not in _text_of(answer))


def _text_of(answer: Exchange) -> str:
    return unescape(answer.text) if answer.is_html else answer.text.replace("\\/", "/")
