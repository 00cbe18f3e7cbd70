"""What kgalign's HTTP clients have in common."""

import os
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import httpx

BUSY = frozenset({429, 502, 503, 504})
"""The statuses that ask for another try."""


def contact() -> str:
    """How a server's operator can reach the user, from `KGALIGN_CONTACT`, as safe header text."""
    return "".join(letter for letter in os.environ.get("KGALIGN_CONTACT", "") if " " <= letter <= "~").strip()


def user_agent() -> str:
    return f"kgalign/{version('kgalign')} ({contact() or 'knowledge graph alignment bot'}) httpx/{httpx.__version__}"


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
