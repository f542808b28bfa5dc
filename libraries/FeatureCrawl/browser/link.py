"""The line to the extension in Browser's Node process: one JSON message a line, and either side may ask."""

import json
import queue
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.model.redaction import redact


class BrowserGone(CrawlError):
    def __init__(self) -> None:
        super().__init__("The browser died: check that the machine has memory to spare, and run again.")


class PageTrouble(Exception):
    """A command failed on its page, and the browser lives."""

    ROBOT_SUPPRESS_NAME = True


class Link:
    """Calls come from one thread. `answer` runs on another, also while a Browser keyword runs."""

    def __init__(self, path: Path, answer: Callable[[str, dict[str, Any]], Any]) -> None:
        self.path = path
        self._answer = answer
        self._replies: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._numbers = count(1)
        self._sending = threading.Lock()
        self._connected = threading.Event()
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(path))
        self._listener.listen(1)
        self.lost = False
        threading.Thread(target=self._serve, daemon=True).start()

    def call(self, command: str, **args: Any) -> Any:
        number = next(self._numbers)
        if self.lost or not self._connected.wait(30):
            raise BrowserGone
        self._send({"id": number, "call": command, "args": args})
        # A reply to a call that was interrupted may still come first.
        while (reply := self._replies.get()) and reply["id"] != number:
            pass
        if reply is None or "has been closed" in reply.get("error", ""):
            raise BrowserGone
        if "error" in reply:
            raise PageTrouble(redact(reply["error"].partition("\n")[0]))
        return reply.get("result")

    def _send(self, message: dict[str, Any]) -> None:
        # The reader notices a lost line.
        with self._sending, suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def _serve(self) -> None:
        with self._listener:
            self._socket, _ = self._listener.accept()
        self._connected.set()
        try:
            with suppress(OSError), self._socket, self._socket.makefile("rb") as lines:
                for line in lines:
                    message = json.loads(line)
                    if "call" in message:
                        self._send({"id": message["id"], "result": self._answer(message["call"], message["args"])})
                    else:
                        self._replies.put(message)
        finally:
            self.lost = True
            self._replies.put(None)
