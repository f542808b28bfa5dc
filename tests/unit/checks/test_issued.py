import time

import pytest
from FeatureCrawl.checks.issued import IssuedCodes
from FeatureCrawl.model.observation import Request, Site

APP, PROVIDER, CODE = "http://app.test", "http://id.test", "c0de+4471/9083"
QUOTED = "c0de%2B4471%2F9083"
REDIRECT = (f"{PROVIDER}/auth", f"{APP}/back#code={QUOTED}", "")


def post(url, body=f"code={QUOTED}", method="POST"):
    return Request(method, url, body, {"content-type": "application/x-www-form-urlencoded"})


def issued(*handed):
    (codes := IssuedCodes(Site(APP))).note(*handed)
    return codes


@pytest.mark.parametrize(
    ("handed", "request_", "passes"),
    [
        (REDIRECT, post(f"{PROVIDER}/token"), True),
        (REDIRECT, Request("POST", f"{APP}/api/enter", f'{{"code": "{CODE}"}}'), True),
        ((f"{PROVIDER}/saml", "", '<input value="c0de&#43;4471/9083">'), post(APP, f"SAMLResponse={QUOTED}"), True),
        ((f"{APP}/auth?response_type=code&client_id=a", f"/back?code={QUOTED}", ""), post(APP), True),
        ((f"{APP}/coupon?response_type=code", f"/cart?code={QUOTED}", ""), post(APP), False),
        (("http://stranger.test/auth", *REDIRECT[1:]), post(APP), False),
        (REDIRECT, post("http://stranger.test/token"), False),
        (REDIRECT, post(f"{PROVIDER}/token", "grant_type=authorization_code&code=another-code"), False),
        (REDIRECT, post(APP, "code=back"), False),
        (REDIRECT, post(APP, f"note={QUOTED}"), False),
        (REDIRECT, post(APP, method="DELETE"), False),
    ],
)
def test_only_a_code_that_a_logins_origin_issued_passes(handed, request_, passes):
    assert issued(*handed).redeems(request_, {APP, PROVIDER}) is passes


def test_a_code_passes_once():
    codes = issued(*REDIRECT)
    assert [codes.redeems(post(APP), {PROVIDER}) for _ in range(2)] == [True, False]


def test_an_old_code_does_not_pass(monkeypatch):
    codes, later = issued(*REDIRECT), time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert not codes.redeems(post(APP), {PROVIDER})
