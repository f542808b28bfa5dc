"""A page's address, its route and its name. An address is a URL without its origin: the same on every port."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

from FeatureCrawl.model.text import shortened

NO_SUCH_PAGE = "featurecrawl-no-such-page"

_NUMBER = r"\d+"
_OPAQUE = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-f]*\d)[0-9a-f]{12,}|(?=[a-z]*\d[a-z]*\d)[0-9a-z]{20,}"
_CODE = r"(?-i:[A-Z]{1,6})[-_]\d+|[a-z]{1,6}[-_]\d{3,}|\d+(?:-\d+)+"
_WHOLE_PART = r"(?<=[/=])(?:{})(?=$|[/?&#;]|\.[a-z]{{2,4}}(?:$|[?#]))"
_ANY_ID = re.compile(_WHOLE_PART.format(f"{_OPAQUE}|{_CODE}|{_NUMBER}"), re.I)
_OPAQUE_ID = re.compile(_WHOLE_PART.format(_OPAQUE), re.I)
_DATE = re.compile(_WHOLE_PART.format(r"\d{4}(?:-\d\d-|/\d\d?/)\d\d?"))
# Parameters that differ between sessions or loads, and say nothing of which page it is.
# A value that is short, or a number, can be guessed: it names a record, whatever its parameter is called.
_UNGUESSABLE = r"(?=[^&#;?]{10})(?!\d{1,15}(?![^&#;?]))"
_TOKEN = (
    rf"(?:\w*nonce|\w*csrf\w*|sesskey|jsessionid|phpsessid)=|(?:\w*tok(?:en)?|sid|\w*sess(?:ion)?_?id)={_UNGUESSABLE}"
)
_PER_SESSION = rf"(?:_|utm_\w+)=|(?:_t|ts|timestamp)=(?!\d{{1,8}}(?![^&#;?]))|{_TOKEN}"
_TOKEN_PAIR = re.compile(rf"(?<=[?&;])(?={_TOKEN})([^=]+)=([^&#;?]*)", re.I)
_NEW_IN_EACH_LINK = re.compile(r"_|\w*nonce|\w*csrf\w*|utm_\w+", re.I)
_MOMENT = r"[^=&#;?]+=\d{4}-\d\d-\d\d(?:[T+ ]|%20)\d\d(?::|%3A)\d\d"
_EPOCH = r"(?:\w+_)?(?:from|to|start|end|since|until|before|after|time)=1\d{9}(?:\d{3})?(?![^&#;?])"
_VOLATILE = re.compile(rf"(?<=[?&;])(?:{_PER_SESSION}|{_MOMENT}|{_EPOCH})[^&#;?]*&?", re.I)
_LANGUAGE = r"(?<=[/.=_-])[a-z]{2}(?:[-_][A-Za-z]{2,4})?(?=$|[/.?&])"
_CATALOGUE = re.compile(
    rf"/(?:(?:js)?i18n|l10n|locales?)(?=[/.?]).*{_LANGUAGE}"
    rf"|/(?:translations?|langs?|languages?|messages)(?=[/.]).*{_LANGUAGE}[^?]*\.(?:json|ya?ml|ftl|po|xlf)(?:$|\?)"
)
_LANGUAGE_PREFIX = re.compile(
    r"/(?:ar|bg|ca|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|it|ja|ko|nb|nl|pl|pt|ro|ru|sk|sv|th|tr|uk|vi|zh)"
    r"(?:[-_][A-Za-z]{2,4})?(?=/|$)"
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_record_parameters: set[tuple[str, str]] = set()


@lru_cache(maxsize=4096)
def origin(url: str) -> str:
    """`scheme://host[:port]`. A socket has the origin of the site that serves it."""
    try:
        parts = urlsplit(url)
        scheme = {"ws": "http", "wss": "https"}.get(parts.scheme, parts.scheme)
        host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname or ""
        return f"{scheme}://{host}" + (f":{parts.port}" if parts.port not in (None, _DEFAULT_PORTS.get(scheme)) else "")
    except ValueError:
        return ""


def absolute(base: str, path: str) -> str:
    """The URL of a path from the config, which may or may not repeat the path prefix of `base`."""
    if re.match(r"https?://", path):
        return path
    prefix = urlsplit(base).path.rstrip("/")
    path = quote(path if path.startswith("/") else f"/{path}", safe="%/:?#[]@!$&'()*+,;=~")
    repeats_prefix = re.match(re.escape(prefix) + r"($|[/?#])", path)
    return origin(base) + (path if repeats_prefix else prefix + path)


@lru_cache(maxsize=4096)
def address(url: str) -> str:
    """Path, query and hash route, without the parameters that change by themselves."""
    rest = re.sub(r"^\w+://[^/?#]*", "", url)
    rest = _VOLATILE.sub(lambda pair: pair[0] if _names_a_record(url, pair[0].partition("=")[0]) else "", rest)
    rest = re.sub(r"[?&;]+(?=$|[#?])", "", rest).removesuffix("#")
    return rest if rest.startswith("/") else f"/{rest}"


def _names_a_record(url: str, name: str) -> bool:
    return (url.partition("?")[0], name) in _record_parameters


def learn_record_parameters(rows: Iterable[str]) -> None:
    """A session's id is the same in each row of a list. What alone tells the rows' links apart names their records."""
    pairs: dict[tuple[str, str, str], set[str]] = {}
    for url in rows:
        for pair in _VOLATILE.findall(url):
            name, _, value = pair.rstrip("&").partition("=")
            if not _NEW_IN_EACH_LINK.fullmatch(name):
                pairs.setdefault((identity(url), url.partition("?")[0], name), set()).add(value)
    if learnt := {(path, name) for (_, path, name), values in pairs.items() if len(values) > 1} - _record_parameters:
        _record_parameters.update(learnt)
        for cached in (address, identity, path_of, route, family):
            cached.cache_clear()


def address_tokens(url: str) -> dict[str, str]:
    """The parameters that carry a session's id or one of its tokens."""
    return {name: value for name, value in _TOKEN_PAIR.findall(url) if not _names_a_record(url, name)}


@lru_cache(maxsize=4096)
def identity(url: str) -> str:
    """Equal for two spellings of one page."""
    return re.sub(r"/+(?=$|[?#;])", "", unquote(address(url))).removesuffix("#") or "/"


@lru_cache(maxsize=4096)
def path_of(url: str) -> str:
    """The path and the path of a hash route, with no parameters and no trailing slash."""
    before, _, fragment = identity(url).partition("#")
    parts = [re.split(r"[?;]", part)[0] for part in (before, fragment)]
    return "#".join(parts) if parts[1] else parts[0]


@lru_cache(maxsize=4096)
def route(url: str) -> str:
    """The address with `{id}` for each id, so that `/orders/17` and `/orders/18` are one page."""
    place = _ANY_ID.sub("{id}", unquote(address(url)))
    return as_name(re.sub(r"(?<=[?&])(\w+)=[^&#;]*", lambda pair: _as_part(url, pair), place))


def _as_part(url: str, pair: re.Match[str]) -> str:
    return f"{pair[1]}={{id}}" if _names_a_record(url, pair[1]) else pair[0]


@lru_cache(maxsize=4096)
def family(url: str) -> str:
    """The route without the values of its parameters: one for all pages of a calendar or a faceted search."""
    path, _, query = _ANY_ID.sub("{id}", identity(url)).partition("?")
    path = _IN_THE_PATH.sub(lambda pair: pair[0] if _SELECTS_A_PAGE.match(pair[0][1:]) else "", path)
    query, mark, fragment = query.partition("#")
    pairs = sorted({pair if _SELECTS_A_PAGE.match(pair) else "" for pair in query.split("&")} - {""})
    return as_name(path + ("?" + "&".join(pairs) if pairs else "") + mark + fragment)


_IN_THE_PATH = re.compile(r";\w+=[^;/#]*")
# Front controllers choose the page by a parameter, as in index.php?module=orders.
_SELECTS_A_PAGE = re.compile(
    r"(?:p|r|page|view|action|module|route|controller|section|model|tab|do)=(?!\{id\})|id=", re.I
)


def has_id(url: str) -> bool:
    return bool(_ANY_ID.search(address(url)))


def ids_in(url: str) -> tuple[str, ...]:
    return tuple(_ANY_ID.findall(address(url)))


def is_catalogue(url: str) -> bool:
    """Whether it names the client's own wording in some language, as `/locales/en/admin.json` does."""
    return bool(_CATALOGUE.search(address(url)))


def in_other_languages(page: str, links: Iterable[str]) -> set[str]:
    """The links that lead to this very page under another language's prefix. A lone `/it` may be a department."""

    def split(url: str) -> tuple[str, str]:
        prefix = _LANGUAGE_PREFIX.match(path := path_of(url))
        return (prefix[0], path[prefix.end() :] or "/") if prefix else ("", path)

    language, rest = split(page)
    others = {link: parts[0] for link in links if (parts := split(link))[1] == rest and parts[0] not in ("", language)}
    return set(others) if rest != "/" or len(set(others.values())) > 1 else set()


def section_names(urls: Iterable[str]) -> list[str]:
    """A name for each menu entry: its route, keeping the numbers and parameters that tell entries apart."""
    full = [unquote(address(url)) for url in urls]
    short = [_DATE.sub("{date}", _OPAQUE_ID.sub("{id}", place.split(";")[0])) for place in full]
    return [as_name(name if short.count(name) == 1 else place) for name, place in zip(short, full, strict=True)]


def as_name(text: str) -> str:
    """Text that can be part of a finding's id, and of a comma-separated `--only`."""
    return shortened(re.sub(r"[:,\s\x00-\x1f\x7f]", lambda character: quote(character[0], safe=""), text))


def matches(globs: Iterable[str], url: str, base: str) -> bool:
    """Whether a glob matches the URL, its address or its path, with or without the path prefix of `base`.

    Only `*` and `{id}` are special: any text, and one part of an address. A trailing slash makes no difference.
    """
    if not (globs := list(globs)):
        return False
    place = unquote(address(url))
    forms = {place, re.split(r"[?;]", place)[0], place.partition("#")[0], "#" + place.partition("#")[2]} - {"#"}
    if prefix := unquote(urlsplit(base).path).rstrip("/"):
        forms |= {form.removeprefix(prefix) for form in forms}
    forms |= {origin(url) + form for form in forms}
    forms |= {form.rstrip("/") if form.endswith("/") else f"{form}/" for form in forms}
    return any(_glob_pattern(glob).match(form) for form in forms for glob in globs)


@lru_cache(maxsize=4096)
def _glob_pattern(glob: str) -> re.Pattern[str]:
    pattern = translate(re.sub(r"[?\[]", r"[\g<0>]", unquote(glob)))
    return re.compile(pattern.replace(re.escape("{id}"), "[^/?&#;]+"))
