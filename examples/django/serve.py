"""Serve the site on loopback: from SITE_DATABASE_URL, or with --fresh from new data in a temporary folder."""

import argparse
import os
import signal
import sys
import tempfile

import django
from django.core.management import call_command
from seed import seed


def serve(port: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "recordsite.settings"
    django.setup()
    call_command("runserver", f"127.0.0.1:{port}", "--noreload", "--insecure", "--skip-checks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--fresh", action="store_true", help="root, admin and editor get CRAWL_PASSWORD")
    options = parser.parse_args()
    if not options.fresh:
        serve(options.port)
        return
    if not (password := os.environ.get("CRAWL_PASSWORD")):
        sys.exit("The environment variable CRAWL_PASSWORD is not set: set it to any password for the three users.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SITE_DATABASE_URL"] = f"sqlite:///{folder}/site.sqlite"
        seed(password)
        serve(options.port)


if __name__ == "__main__":
    main()
