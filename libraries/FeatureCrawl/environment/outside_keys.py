"""Environment variables with which a server could reach mail, payment or storage. Nothing there can be undone."""

import re
from collections.abc import Container, Mapping

_SERVICE = re.compile(
    r"MAIL|SMTP|SENDGRID|POSTMARK|SPARKPOST|MANDRILL|BREVO|SENDINBLUE|TWILIO|VONAGE"
    r"|PAYMENT|PAYPAL|STRIPE|BRAINTREE|ADYEN|MOLLIE|PADDLE|KLARNA|RAZORPAY|PAYSTACK|CHARGEBEE|GOCARDLESS"
    r"|STORAGE|BUCKET|MINIO|CLOUDINARY|BACKBLAZE|DROPBOX|GOOGLE_APPLICATION"
    r"|(?<![A-Z])(?:SES|RESEND|SQUARE|AWS|S3|R2|B2|GCS|SPACES)(?![A-Z0-9])"
)
_OPENS_IT = re.compile(r"KEY|SECRET|TOKEN|PASS|PWD|CREDENTIAL|CONNECTION|DSN|(?:UR[LI]|HOST|PROFILE)$")
_KNOWN_VALUE = re.compile(r"[sr]k_live_|AKIA[A-Z0-9]{16}$|SG\.[\w-]{20,}\.|smtps?://|DefaultEndpointsProtocol=")


def outside_keys(environment: Mapping[str, str], replaced: Container[str]) -> list[str]:
    """The names of those that are set, and are not `replaced` for the server."""
    return sorted(
        name
        for name, value in environment.items()
        if value and name not in replaced and (_is_named_so(name.upper()) or _KNOWN_VALUE.match(value))
    )


def _is_named_so(name: str) -> bool:
    return bool(_SERVICE.search(name) and _OPENS_IT.search(name))
