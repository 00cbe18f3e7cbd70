"""Fetching one image, with redirects, retries and a cache of small copies."""

import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

import httpx

from kgalign_adapters.read.images import cache
from kgalign_adapters.read.images.addresses import PublicTransport
from kgalign_adapters.read.images.hosts import Host, Hosts
from kgalign_adapters.read.images.pixels import TOO_MANY_BYTES, NoImage, small_copy
from kgalign_adapters.read.images.svg import rasterised
from kgalign_adapters.read.images.thumbnails import identity_of, urls_to_try
from kgalign_adapters.read.limits import IMAGE_TIMEOUT, MAX_IMAGE_BYTES
from kgalign_adapters.read.web import BUSY, LONGEST_PAUSE, network_settings, retry_after, user_agent

_PAUSES = (0.25, 1.0)
"""Seconds before each further try. They are short, as a picture is not worth a long wait."""
_REDIRECTS = 8
"""More than a chain of resolvers needs, and an end to a loop."""
_TIMEOUTS_PER_DOWNLOAD = 12
"""Ends a download from a server that trickles, and so is never silent."""
_LONG_WAIT = 0.25
"""The share of the timeout after which a failure is taken for silence, and not for a refusal."""


@dataclass(frozen=True)
class Downloads:
    """How images are fetched.

    Attributes:
        allowed_hosts: Hosts, as `name` or `name:port`, that may be reached although their address is private.
        timeout: The seconds that a server may stay silent. A whole download may take twelve times as long.
    """

    allowed_hosts: Sequence[str] = ()
    timeout: float = IMAGE_TIMEOUT


PUBLIC_WEB = Downloads()


class _Refused(NoImage):
    """The server has no such image, though it may have another size."""


class _TryAgain(NoImage):
    """The failure may pass."""


class Downloader:
    """Safe to share between threads. Failures are never cached, so the next run tries them again."""

    def __init__(self, settings: Downloads) -> None:
        self._timeout = settings.timeout
        self._hosts = Hosts()
        self._decoding = threading.Semaphore(2)  # a decoded master takes hundreds of megabytes
        with network_settings():
            self._client = httpx.Client(
                transport=PublicTransport(settings.allowed_hosts),
                headers={"User-Agent": user_agent(), "Accept": "image/*,*/*;q=0.5", "Accept-Encoding": "identity"},
                timeout=httpx.Timeout(settings.timeout, connect=settings.timeout / 2),
                trust_env=False,
            )

    def close(self) -> None:
        self._hosts.stopped.set()
        self._client.close()

    def fetch(self, link: str) -> bytes:
        """A small raster copy of the image, or NoImage."""
        key = identity_of(link)
        if (copy := cache.get(key)) is None:
            content = self._first_of(urls_to_try(link))
            with self._decoding:
                copy = small_copy(rasterised(content))
            cache.put(key, copy)
        return copy

    def _first_of(self, urls: Sequence[str]) -> bytes:
        for url in urls[:-1]:
            try:
                return self._follow(url)
            except _Refused:
                continue
        return self._follow(urls[-1])

    def _follow(self, link: str) -> bytes:
        try:
            answer: bytes | httpx.URL = httpx.URL(link)
            for _ in range(_REDIRECTS + 1):
                if isinstance(answer, httpx.URL):
                    answer = self._insist(answer)
        except (httpx.InvalidURL, UnicodeError):
            raise NoImage("not a valid URL") from None
        if isinstance(answer, httpx.URL):
            raise NoImage("too many redirects")
        return answer

    def _insist(self, url: httpx.URL) -> bytes | httpx.URL:
        if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 2**16:
            raise NoImage("not a valid URL")
        for pause in _PAUSES:
            try:
                return self._request(url, pause)
            except _TryAgain:
                continue
        return self._request(url, pause=0)

    def _request(self, url: httpx.URL, pause: float) -> bytes | httpx.URL:
        """The body, or where it has moved."""
        host = self._hosts.of(url)
        with host.turn():
            if self._hosts.offline():
                raise NoImage("no network")
            start = time.monotonic()
            try:
                with self._client.stream("GET", url) as response:
                    self._check_status(response, host, pause)
                    return response.next_request.url if response.next_request else self._body(response, host)
            except httpx.HTTPError as error:
                waited = time.monotonic() - start >= _LONG_WAIT * self._timeout
                host.silent |= waited
                reason = "the server cannot be reached" if isinstance(error, httpx.ConnectError) else "no whole answer"
                host.failed(reason)
                # A second long wait for one link would cost more than it is likely to bring.
                raise (NoImage if waited else _TryAgain)(reason) from error

    def _check_status(self, response: httpx.Response, host: Host, pause: float) -> None:
        reason = f"HTTP {response.status_code}"
        if response.status_code in BUSY:
            host.heard = True
            asked = retry_after(response)
            if asked is not None and asked > LONGEST_PAUSE:
                host.give_up(reason)
            host.failed(reason, pause if asked is None else asked)
            raise _TryAgain(reason)
        host.answered()
        if not (response.is_success or response.next_request):
            raise _Refused(reason)

    def _body(self, response: httpx.Response, host: Host) -> bytes:
        length = response.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > MAX_IMAGE_BYTES:
            raise NoImage(TOO_MANY_BYTES)
        if re.search("br|zstd|,", response.headers.get("Content-Encoding", "").lower()):  # these expand without bound
            raise NoImage("compressed in a way that was not asked for")
        deadline = time.monotonic() + _TIMEOUTS_PER_DOWNLOAD * self._timeout
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_IMAGE_BYTES:
                raise NoImage(TOO_MANY_BYTES)
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("too slow")
            host.received(len(chunk))
        return bytes(content)
