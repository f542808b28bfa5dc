"""The one HTTP client. It reaches what the browser reaches, follows no redirect, and keeps no cookie."""

import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote, urldefrag

import urllib3

from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.observation import BUSY, Exchange, Request
from FeatureCrawl.model.redaction import redact_url
from FeatureCrawl.model.urls import origin
from FeatureCrawl.net.connections import pool_for

PAUSES = (1, 3)
"""The seconds before each further try, where a busy server names no pause."""
LONGEST_PAUSE = 300
_CHUNK = 65_536
_KEPT_IN_AN_ADDRESS = "%/:?#[]@!$&'()*+,;=~"


class Unreachable(CrawlError):
    """No HTTP answer came."""


class Client:
    """`per_second` is the pace for each origin, or 0 for none."""

    def __init__(self, limits: Limits, insecure_tls: bool, per_second: float = 0) -> None:
        self._limits, self._insecure_tls = limits, insecure_tls
        self._gap = 1 / per_second if per_second else 0.0
        self._pools: dict[str, urllib3.PoolManager] = {}
        self._next_turn: dict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    def send_each(self, requests: Sequence[Request]) -> list[Exchange | None]:
        """Reads, several at a time. None stands for one that got no answer in two tries."""
        if len(requests) < 2:
            return [self._read(request) for request in requests]
        with ThreadPoolExecutor(self._limits.probes_at_once) as threads:
            return list(threads.map(self._read, requests))

    def send(self, request: Request) -> Exchange:
        """A busy server holds back every request to its origin, and is asked again."""
        answer = self.send_once(request)
        for pause in PAUSES:
            if answer.status not in BUSY:
                break
            seconds = float(pause)
            with suppress(KeyError, urllib3.exceptions.InvalidHeader):
                seconds = urllib3.Retry().parse_retry_after(answer.headers["retry-after"])
            if seconds > LONGEST_PAUSE:
                break
            self._hold_back(origin(request.url), seconds)
            answer = self.send_once(request)
        return answer

    def send_once(self, request: Request, seconds: float = 0) -> Exchange:
        """`seconds` replaces `limits.load_seconds`."""
        server = origin(request.url)
        self._await_turn(server)
        sent = {"accept-encoding": "gzip, deflate", **request.headers}  # Some servers have only ever met browsers.
        try:
            response = self._pool(server).request(
                request.method,
                quote(urldefrag(request.url).url, safe=_KEPT_IN_AN_ADDRESS),
                body=request.body.encode(errors="surrogateescape") or None,
                # A browser sends a header's UTF-8 bytes as they are.
                headers={name: value.encode().decode("latin-1") for name, value in sent.items()},
                timeout=seconds or self._limits.load_seconds,
                retries=False,
                redirect=False,
                preload_content=False,
            )
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise _why_no_answer(request.url, error) from None
        headers = {name.lower(): value for name, value in response.headers.itermerged()}
        if cookies := response.headers.getlist("set-cookie"):
            headers["set-cookie"] = "\n".join(cookies).encode("latin-1").decode(errors="replace")
        answer = Exchange(request, response.status, headers)
        self._read_body(response, answer)
        return answer

    def _read(self, request: Request) -> Exchange | None:
        for _ in range(2):
            with suppress(Unreachable):
                return self.send(request)
        return None

    def _read_body(self, response: urllib3.BaseHTTPResponse, answer: Exchange) -> None:
        """A body of a stated length has as long as a page has. One of no stated length may be a stream."""
        stated = "content-length" in answer.headers
        seconds = self._limits.load_seconds if stated else self._limits.long_poll_seconds
        body, deadline = bytearray(), time.monotonic() + seconds
        if socket := getattr(response.connection, "sock", None):
            socket.settimeout(seconds)
        answer.endless = True
        with suppress(urllib3.exceptions.HTTPError):
            while answer.endless and not answer.oversize and time.monotonic() < deadline:
                body += (chunk := response.read1(_CHUNK, decode_content=True))
                answer.endless = bool(chunk)
                answer.oversize = len(body) > self._limits.answer_mb * 1_000_000
        if answer.endless:
            response.close()
        response.release_conn()
        answer.body = bytes(body)

    def _pool(self, server: str) -> urllib3.PoolManager:
        with self._lock:
            if server not in self._pools:
                self._pools[server] = pool_for(server, self._limits.probes_at_once, self._insecure_tls)
            return self._pools[server]

    def _hold_back(self, server: str, seconds: float) -> None:
        with self._lock:
            self._next_turn[server] = max(self._next_turn[server], time.monotonic() + seconds)

    def _await_turn(self, server: str) -> None:
        with self._lock:
            turn = max(self._next_turn[server], time.monotonic())
            self._next_turn[server] = turn + self._gap
        time.sleep(max(0.0, turn - time.monotonic()))


def _why_no_answer(url: str, error: BaseException) -> CrawlError:
    while deeper := error.__cause__ or next((part for part in error.args if isinstance(part, OSError)), None):
        error = deeper
    if isinstance(error, ssl.SSLCertVerificationError):
        return CrawlError(
            f"The certificate of {origin(url)} is not trusted ({error.verify_message}):"
            " set app.insecure_tls = true to accept it."
        )
    cause = getattr(error, "strerror", None) or error
    return Unreachable(
        f"The application does not answer at {redact_url(url)} ({cause}): start it, or mend its address."
    )
