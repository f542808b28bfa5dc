import base64
import time

import pytest
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact
from FeatureCrawl.sessions.totp import fresh_code, generator

# The SHA-256 seed of RFC 6238's test vectors.
SECRET = base64.b32encode(b"12345678901234567890123456789012").decode().rstrip("=")


@pytest.fixture
def read(monkeypatch):
    return lambda text: monkeypatch.setenv("TOTP", text) or generator("editor", "TOTP")


def test_a_uri_gives_its_digits_and_algorithm_and_its_secret_is_masked(read):
    totp = read(f"otpauth://totp/Acme:editor?secret={SECRET}&digits=8&algorithm=SHA256&issuer=Acme\r\n")
    assert (totp.generate_otp(59 // 30), redact(SECRET)) == ("46119246", "***")


@pytest.mark.parametrize(
    "text",
    [
        "not base32!",
        " ",
        "otpauth://totp/a",
        f"otpauth://hotp/a?secret={SECRET}&counter=1",
        f"otpauth://totp/a?secret={SECRET}&period=0",
    ],
)
def test_anything_else_names_the_variable(read, text):
    with pytest.raises(CrawlError, match="TOTP is not a TOTP secret"):
        read(text)


def test_a_second_use_waits_for_the_next_period_and_another_account_does_not(read, tmp_path, monkeypatch):
    totp, waits = read(f"otpauth://totp/a?secret={SECRET}&period=60"), []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(time, "time", lambda: 6010.0)
    monkeypatch.setattr(time, "sleep", waits.append)
    codes = [fresh_code(totp, account) for account in ("ada", "ada", "bob")]
    assert (codes, waits) == ([totp.generate_otp(step) for step in (100, 101, 100)], [0, 50, 0])
    assert SECRET not in "".join(path.name + path.read_text() for path in tmp_path.glob("*/*"))
