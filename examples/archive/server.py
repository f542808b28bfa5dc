"""Serve the archive in ARCHIVE_DATABASE_URL on loopback."""

import argparse
from contextlib import suppress

from archive.database import configured_url
from archive.web import Server

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    with Server(parser.parse_args().port, configured_url()) as server, suppress(KeyboardInterrupt):
        print(f"Serving http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
