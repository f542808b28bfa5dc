"""The line to the extension in Browser's Node process: one JSON message a line, and either side may ask."""

import json
import queue
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import keep_secret, redact

_LONGEST_SILENCE_SECONDS = 120


class BrowserGone(CrawlError):
    def __init__(self) -> None:
        super().__init__("The browser died: check that the machine has memory to spare, and run again.")


class PageTrouble(Exception):
    """A command failed on its page, and the browser lives."""

    ROBOT_SUPPRESS_NAME = True


class PageHalted(PageTrouble):
    """The page froze or opened dialogs without end, and was stopped. Its next reading has that as its failure."""


class Link:
    """Calls come from one thread. `answer` runs on another, also while a Browser keyword runs.

    The port is on loopback, takes only a caller that begins with the secret, and closes once it has one.
    """

    def __init__(self, answer: Callable[[dict[str, Any]], Any]) -> None:
        self._answer = answer
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._numbers = count(1)
        self._sending = threading.Lock()
        self._connected = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.secret = self._listener.getsockname()[1], secrets.token_hex(32)
        keep_secret(self.secret)
        self.lost = False
        threading.Thread(target=self._serve, daemon=True).start()

    def call(self, command: str, **args: Any) -> Any:
        number = next(self._numbers)
        if self.lost or not self._connected.wait(30):
            raise BrowserGone
        self._send({"id": number, "call": command, "args": args})
        try:
            # Signs of life come first, and so may a reply to a call that was interrupted.
            while (reply := self._replies.get(timeout=_LONGEST_SILENCE_SECONDS)) and reply["id"] != number:
                pass
        except queue.Empty:
            self.lost = True
            raise BrowserGone from None
        if reply is None or "has been closed" in reply.get("error", ""):
            raise BrowserGone
        if "error" in reply:
            raise (PageHalted if reply["error"].startswith("the page never") else PageTrouble)(
                redact(reply["error"].partition("\n")[0])
            )
        return reply.get("result")

    def _send(self, message: dict[str, Any]) -> None:
        # The reader notices a lost line.
        with self._sending, suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def _accept(self) -> socket.socket:
        while True:
            caller, _ = self._listener.accept()
            with suppress(OSError):
                caller.settimeout(2)
                if secrets.compare_digest(caller.recv(len(self.secret)), self.secret.encode()):
                    caller.settimeout(None)
                    caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    return caller
            caller.close()

    def _serve(self) -> None:
        with self._listener:
            self._socket = self._accept()
        self._connected.set()
        try:
            with suppress(OSError), self._socket, self._socket.makefile("rb") as lines:
                for line in lines:
                    message = json.loads(line)
                    if "call" in message:
                        self._send({"id": message["id"], "result": self._answer(message["args"])})
                    else:
                        self._replies.put(message)
        finally:
            self.lost = True
            self._replies.put(None)
