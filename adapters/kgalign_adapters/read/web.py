"""What kgalign's HTTP clients have in common."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx

from kgalign.errors import InputError

BUSY = frozenset({429, 502, 503, 504})
"""The statuses that ask for another try."""
LONGEST_PAUSE = 120
"""The most seconds of a `Retry-After` that are waited for. A longer wait would look like a hang."""


def contact() -> str:
    """How a server's operator can reach the user, from `KGALIGN_CONTACT`, as safe header text."""
    return "".join(letter for letter in os.environ.get("KGALIGN_CONTACT", "") if " " <= letter <= "~").strip()


def user_agent() -> str:
    return f"kgalign/{version('kgalign')} ({contact() or 'knowledge graph alignment bot'}) httpx/{httpx.__version__}"


@contextmanager
def network_settings() -> Iterator[None]:
    """Around the making of a client. The cause is not shown, as a proxy's URL may hold a password."""
    try:
        yield
    except (ValueError, ImportError, OSError, httpx.InvalidURL):
        raise InputError(
            "The network settings cannot be used. HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must be HTTP proxies, "
            "and SSL_CERT_FILE a file of certificates."
        ) from None


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks for before the next request."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    try:
        date = parsedate_to_datetime(value)
    except ValueError:
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
