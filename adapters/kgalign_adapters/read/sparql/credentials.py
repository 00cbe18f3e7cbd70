"""Credentials from the environment, each set bound to the address that it is for.

    KGALIGN_<NAME>_URL=https://store.example/sparql
    KGALIGN_<NAME>_USER=... and KGALIGN_<NAME>_PASSWORD=..., or KGALIGN_<NAME>_TOKEN=...

NAME is any word. A set serves its URL and the paths below it, and the longest URL that fits wins.
"""

import os
import re
from base64 import b64encode
from collections.abc import Generator
from dataclasses import dataclass, field

import httpx

from kgalign.errors import InputError

HOW_TO = (
    "Set KGALIGN_STORE_URL to its address, with KGALIGN_STORE_USER and KGALIGN_STORE_PASSWORD or KGALIGN_STORE_TOKEN."
)


@dataclass(frozen=True)
class Credentials:
    """`prefix` starts the names of the variables that they came from."""

    prefix: str
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)

    def redact(self, text: str) -> str:
        """`text` without the secrets, which a server may echo."""
        basic = b64encode(f"{self.user}:{self.password}".encode()).decode()
        for secret in filter(None, [basic, self.password, self.token]):
            text = text.replace(secret, "***")
        return text


def credentials_for(url: httpx.URL) -> Credentials | None:
    """The set that the environment holds for `url`."""
    fitting = [
        (len(value), name.removesuffix("_URL"))
        for name, value in os.environ.items()
        if re.fullmatch(r"KGALIGN_\w+_URL", name) and _covers(value, url)
    ]
    if not fitting:
        return None
    _, prefix = max(fitting)
    user, password, token = (os.environ.get(f"{prefix}_{part}", "") for part in ("USER", "PASSWORD", "TOKEN"))
    if bool(user) == bool(token):
        raise InputError(f"{prefix}_URL needs either {prefix}_USER and {prefix}_PASSWORD, or {prefix}_TOKEN.")
    if token and not re.fullmatch(r"[!-~]+", token.strip()):
        raise InputError(f"{prefix}_TOKEN holds a space or another character that no token has.")
    return Credentials(prefix, user, password, token.strip())


def _covers(scope: str, url: httpx.URL) -> bool:
    try:
        parent = httpx.URL(scope.strip())
    except httpx.InvalidURL:
        return False
    same_origin = (parent.scheme, parent.host, parent.port) == (url.scheme, url.host, url.port)
    return same_origin and (url.path + "/").startswith(parent.path.rstrip("/") + "/")


class NegotiatedAuth(httpx.Auth):
    """Bearer, or Basic or Digest as the server asks. Without TLS, the password is never sent unasked."""

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._scheme: httpx.Auth | None = None

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        if self._credentials.token:
            request.headers["Authorization"] = f"Bearer {self._credentials.token}"
            yield request
            return
        if self._scheme is None:
            basic = httpx.BasicAuth(self._credentials.user, self._credentials.password)
            response = yield next(basic.auth_flow(request)) if request.url.scheme == "https" else request
            if response.status_code != 401:
                return
            request.headers.pop("Authorization", None)
            challenges = response.headers.get_list("WWW-Authenticate")
            wants_digest = any(challenge.lower().startswith("digest ") for challenge in challenges)
            self._scheme = (
                httpx.DigestAuth(self._credentials.user, self._credentials.password) if wants_digest else basic
            )
        yield from self._scheme.auth_flow(request)
