"""Guards against forged requests, each with the traits of the framework that it is named after."""

import hashlib
import secrets
from dataclasses import dataclass, field
from urllib.parse import quote


@dataclass
class Issued:
    """What a page gets: meta tags, cookies, and the header that its script sends, with where that reads its value."""

    metas: dict = field(default_factory=dict)
    cookies: dict = field(default_factory=dict)
    header: str = ""
    source: str = "field"


def _signed(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _masked(secret):
    """It looks different on each page."""
    pad = secrets.token_hex(4)
    return pad + _signed(pad, secret)


def _unmasks(token, secret):
    return token[8:] == _signed(token[:8], secret)


class Guard:
    """`visit` has a browser's `secret`, `user` and `cookies`. `rejection` is a status, with its own words or none."""

    name, rejection = "", (403, "")

    def issue(self, visit):
        return Issued()

    def of_a_form(self, visit, kind, address):
        return ""

    def accepts(self, visit, kind, address, sent, headers):
        return True


class Rails(Guard):
    """A form's token is bound to its address, and the one in the meta tag is good everywhere."""

    name, rejection = "authenticity_token", (422, "The change you wanted was rejected.")

    def issue(self, visit):
        return Issued(
            {"csrf-param": self.name, "csrf-token": _masked(visit.secret)}, {}, "x-csrf-token", "meta csrf-token"
        )

    def of_a_form(self, visit, kind, address):
        return _masked(visit.secret + address)

    def accepts(self, visit, kind, address, sent, headers):
        tokens = (sent, headers.get("x-csrf-token", ""))
        return any(_unmasks(token, visit.secret + bound) for token in tokens for bound in ("", address))


class Laravel(Guard):
    """The cookie is encrypted, and only `X-XSRF-TOKEN` is decrypted. The first token that is given counts."""

    name, rejection = "_token", (419, "Page Expired")

    def issue(self, visit):
        return Issued({}, {"XSRF-TOKEN": quote(f"{_masked(visit.secret)}==")}, "x-xsrf-token", "cookie XSRF-TOKEN")

    def of_a_form(self, visit, kind, address):
        return _signed(visit.secret)

    def accepts(self, visit, kind, address, sent, headers):
        if plain := sent or headers.get("x-csrf-token"):
            return plain == _signed(visit.secret)
        return _unmasks(headers.get("x-xsrf-token", "").removesuffix("=="), visit.secret)


class Spring(Guard):
    """One meta tag holds the header's name. A wrong token is answered just as a missing right is."""

    name = "_csrf"

    def issue(self, visit):
        return Issued(
            {"_csrf_header": "X-CSRF-TOKEN", "_csrf": _masked(visit.secret)}, {}, "x-csrf-token", "meta _csrf"
        )

    def of_a_form(self, visit, kind, address):
        return _masked(visit.secret)

    def accepts(self, visit, kind, address, sent, headers):
        return _unmasks(headers.get("x-csrf-token") or sent, visit.secret)


class AspNet(Guard):
    """The field differs from the cookie, and is bound to it and to the user."""

    name, rejection = "__RequestVerificationToken", (400, "")
    cookie = ".AspNetCore.Antiforgery.x"

    def issue(self, visit):
        return Issued({}, {self.cookie: _signed("cookie", visit.secret)}, "requestverificationtoken")

    def of_a_form(self, visit, kind, address):
        return _masked(f"{_signed('cookie', visit.secret)} {visit.user}")

    def accepts(self, visit, kind, address, sent, headers):
        token = headers.get("requestverificationtoken") or sent
        return _unmasks(token, f"{visit.cookies.get(self.cookie)} {visit.user}")


class Django(Guard):
    """The field masks the cookie, which a script may send as it is."""

    name, rejection = "csrfmiddlewaretoken", (403, "CSRF verification failed. Request aborted.")

    def issue(self, visit):
        return Issued({}, {"csrftoken": _signed(visit.secret)}, "x-csrftoken", "cookie csrftoken")

    def of_a_form(self, visit, kind, address):
        return _masked(_signed(visit.secret))

    def accepts(self, visit, kind, address, sent, headers):
        token, cookie = sent or headers.get("x-csrftoken", ""), visit.cookies.get("csrftoken")
        return bool(cookie) and (token == cookie or _unmasks(token, cookie))


class PerForm(Guard):
    """A token is good for one kind of form, and its field has a name that gives nothing away. Rights come first."""

    name, rejection = "seal", (422, "The form has expired.")

    def issue(self, visit):
        return Issued(header="x-seal")

    def of_a_form(self, visit, kind, address):
        return _signed(visit.secret, kind)

    def accepts(self, visit, kind, address, sent, headers):
        return (sent or headers.get("x-seal")) == _signed(visit.secret, kind)


class Once(Guard):
    name, rejection = "form_token", (403, "This form was sent already.")

    def __init__(self):
        self._unused = set()

    def issue(self, visit):
        return Issued(header="x-form-token")

    def of_a_form(self, visit, kind, address):
        self._unused.add((visit.secret, token := secrets.token_hex(16)))
        return token

    def accepts(self, visit, kind, address, sent, headers):
        is_unused = (key := (visit.secret, sent or headers.get("x-form-token"))) in self._unused
        self._unused.discard(key)
        return is_unused


GUARDS = {
    "rails": Rails,
    "laravel": Laravel,
    "spring": Spring,
    "aspnet": AspNet,
    "django": Django,
    "per_form": PerForm,
    "once": Once,
    "none": Guard,
}
