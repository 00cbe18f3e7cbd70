"""Being polite to image servers, and giving up on dead ones."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from kgalign_adapters.read.images.pixels import NoImage

TURNS = 4
"""Downloads at once from one server."""

WIKIMEDIA_TURNS, _WIKIMEDIA_BYTES_PER_SECOND, _WIKIMEDIA_SPACING = 2, 25e6 / 8, 1 / 20
"""Its robot policy: two downloads at once, 25 Mbit/s, and 20 requests a second."""
WIKIMEDIA = re.compile(r"(.+\.)?wiki(media|pedia|data)\.org")
_FAILURES_IF_NEVER_HEARD = 8
_FAILURES_IF_HEARD = 24
"""Failures in a row after which a server is left. One that has answered before may only be busy, so it gets more."""
_SILENT_HOSTS = 16
"""So many dead servers, and no live one, mean that there is no network."""


class Host:
    """One server's share of a run: how many downloads at once, how fast, and whether it is worth another try."""

    def __init__(
        self, stopped: threading.Event, slots: int, bytes_per_second: float = float("inf"), spacing: float = 0
    ) -> None:
        """`spacing` is the least time between the starts of two requests."""
        self.heard = False
        self.silent = False
        self._stopped = stopped
        self._slots = threading.Semaphore(slots)
        self._bytes_per_second = bytes_per_second
        self._spacing = spacing
        self._next_start = 0.0
        self._lock = threading.Lock()
        self._not_before = 0.0
        self._failures = 0
        self._given_up = ""

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until a request may be made."""
        with self._slots:
            self._wait()
            with self._lock:
                start = max(self._next_start, time.monotonic())
                self._next_start = start + self._spacing
            self._stopped.wait(start - time.monotonic())
            if self._given_up:
                raise NoImage(self._given_up)
            yield

    def received(self, size: int) -> None:
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic()) + size / self._bytes_per_second
        if self._bytes_per_second < float("inf") or self._stopped.is_set():
            self._wait()

    def answered(self) -> None:
        self.heard, self._failures = True, 0

    def failed(self, reason: str, pause: float = 0) -> None:
        """Count a failure that may be the server's, and hold all its requests for `pause` seconds."""
        with self._lock:
            self._not_before = max(self._not_before, time.monotonic() + pause)
            self._failures += 1
            if self._failures >= (_FAILURES_IF_HEARD if self.heard else _FAILURES_IF_NEVER_HEARD):
                self._given_up = reason

    def give_up(self, reason: str) -> None:
        self._given_up = reason

    def _wait(self) -> None:
        while not self._stopped.is_set():
            if self._given_up or (left := self._not_before - time.monotonic()) <= 0:
                return
            self._stopped.wait(left)
        raise NoImage("stopped")


class Hosts:
    """The servers met in one run. Nothing is remembered for the next."""

    def __init__(self) -> None:
        self.stopped = threading.Event()
        self._hosts: dict[str, Host] = {}
        self._lock = threading.Lock()

    def of(self, url: httpx.URL) -> Host:
        with self._lock:
            if WIKIMEDIA.fullmatch(url.host):
                host = Host(self.stopped, WIKIMEDIA_TURNS, _WIKIMEDIA_BYTES_PER_SECOND, _WIKIMEDIA_SPACING)
                return self._hosts.setdefault("wikimedia", host)
            return self._hosts.setdefault(f"{url.host}:{url.port}", Host(self.stopped, TURNS))

    def offline(self) -> bool:
        """Whether many servers kept kgalign waiting, and none has answered."""
        with self._lock:
            hosts = self._hosts.values()
            return not any(host.heard for host in hosts) and sum(host.silent for host in hosts) >= _SILENT_HOSTS
