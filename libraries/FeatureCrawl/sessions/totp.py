"""One-time codes, each used once by all of this user's runs."""

import time

import pyotp

from FeatureCrawl.environment.messages import user_folder
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret, secret_from_env
from FeatureCrawl.store.shared import SharedValues

# A code with less time to live may be dead on arrival.
SHORTEST_LIFE_SECONDS = 2
# No queue of logins is this many periods long: the clock was put back.
LONGEST_QUEUE = 10


def generator(persona: str, variable: str) -> pyotp.TOTP:
    """The variable holds a base32 secret, or an `otpauth://` URI with its digits, period and algorithm."""
    text = secret_from_env(variable, f"the TOTP secret of '{persona}'").strip()
    try:
        totp = pyotp.parse_uri(text) if "://" in text else pyotp.TOTP("".join(text.split()))
        if isinstance(totp, pyotp.TOTP) and totp.interval > 0 and totp.byte_secret() and totp.now():
            keep_secret(totp.secret)
            return totp
    except ValueError:
        pass
    raise CrawlError(
        f"{variable} is not a TOTP secret: set it to the otpauth://totp/ address in the QR code, or its base32 secret."
    )


def fresh_code(totp: pyotp.TOTP, account: str) -> str:
    """A code of a period in which none was used for this account. If need be, wait for the next period."""
    used, key = SharedValues(user_folder(), int, "totp"), (account, totp.secret, totp.interval)
    with used.locked(*key):
        now = int((time.time() + min(SHORTEST_LIFE_SECONDS, totp.interval / 2)) // totp.interval)
        last = used.get(*key) or 0
        used.put(step := last + 1 if now <= last < now + LONGEST_QUEUE else now, *key)
    time.sleep(max(0, step * totp.interval - time.time()))
    keep_secret(code := totp.generate_otp(step))
    return code
