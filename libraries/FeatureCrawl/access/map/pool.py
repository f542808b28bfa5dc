"""Sending requests over pooled connections, several at once, at a pace that the server can bear."""

import threading
import time
import urllib.request
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urldefrag, urlsplit

import urllib3

from FeatureCrawl.access.judge import BUSY
from FeatureCrawl.access.replay import PAUSES
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.environment.http import is_loopback
from FeatureCrawl.model.observation import Exchange, Request

T = TypeVar("T")
R = TypeVar("R")
LONGEST_PAUSE = 300
_CHUNK = 65_536


class Pool:
    """`per_second` is 0 for no limit."""

    def __init__(self, base: str, limits: Limits, per_second: float, insecure_tls: bool) -> None:
        self._limits, self._gap = limits, 1 / per_second if per_second else 0.0
        self._next, self._lock = 0.0, threading.Lock()
        direct = is_loopback(base) or urllib.request.proxy_bypass(urlsplit(base).hostname or "")
        proxy = None if direct else urllib.request.getproxies().get(urlsplit(base).scheme)
        checks = "CERT_NONE" if insecure_tls else "CERT_REQUIRED"
        if insecure_tls:
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        self._http = (
            urllib3.ProxyManager(proxy, maxsize=limits.probes_at_once, cert_reqs=checks)
            if proxy
            else urllib3.PoolManager(maxsize=limits.probes_at_once, cert_reqs=checks)
        )

    def each(self, work: Callable[[T], R], things: Sequence[T]) -> list[R]:
        with ThreadPoolExecutor(self._limits.probes_at_once) as threads:
            return list(threads.map(work, things))

    def send(self, request: Request) -> Exchange | None:
        """It follows no redirect. A busy server holds every request back, and is asked again. None: no answer came."""
        answer = self._once(request) or self._once(request)
        for pause in PAUSES:
            if not answer or answer.status not in BUSY:
                break
            seconds = float(pause)
            with suppress(KeyError, urllib3.exceptions.InvalidHeader):
                seconds = urllib3.Retry().parse_retry_after(answer.headers["retry-after"])
            if seconds > LONGEST_PAUSE:
                break
            with self._lock:
                self._next = max(self._next, time.monotonic() + seconds)
            answer = self._once(request)
        return answer

    def _once(self, request: Request) -> Exchange | None:
        with self._lock:
            turn = max(self._next, time.monotonic())
            self._next = turn + self._gap
        time.sleep(max(0.0, turn - time.monotonic()))
        try:
            response = self._http.request(
                request.method,
                urldefrag(request.url).url,
                body=request.body.encode(errors="replace") or None,
                headers=dict(request.headers),
                timeout=self._limits.load_seconds,
                retries=False,
                redirect=False,
                preload_content=False,
            )
        except (urllib3.exceptions.HTTPError, ValueError):
            return None
        headers = {name.lower(): value for name, value in response.headers.items()}
        return Exchange(request, response.status, headers, self._body(response))

    def _body(self, response: urllib3.BaseHTTPResponse) -> bytes:
        """What came within `limits.answer_mb` and `limits.long_poll_seconds`."""
        body, deadline = bytearray(), time.monotonic() + self._limits.long_poll_seconds
        if (connection := response.connection) and (socket := getattr(connection, "sock", None)):
            socket.settimeout(self._limits.long_poll_seconds)
        with suppress(urllib3.exceptions.HTTPError):
            while len(body) < self._limits.answer_mb * 1e6 and time.monotonic() < deadline:
                if not (chunk := response.read1(_CHUNK, decode_content=True)):
                    response.drain_conn()
                    response.release_conn()
                    return bytes(body)
                body += chunk
        response.close()
        response.release_conn()
        return bytes(body)
