"""The SPARQL 1.1 protocol, with credentials and retries."""

import time
from typing import Any, Self

import httpx

from kgalign.errors import InputError
from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.sparql.credentials import HOW_TO, NegotiatedAuth, credentials_for
from kgalign_adapters.read.sparql.stores import explained, wants_parameters_in_form, without_inference
from kgalign_adapters.read.web import BUSY, LONGEST_PAUSE, network_settings, retry_after, user_agent

Binding = dict[str, dict[str, Any]]
"""One row of SPARQL JSON results: each variable's `type`, `value` and perhaps `xml:lang` or `datatype`."""

_PAUSES = (0.2, 1.0, 5.0)
"""Seconds before each further try at a busy store, unless it names its own."""
_TIMEOUT = httpx.Timeout(600, connect=10)
"""A store may sort for minutes before it answers, but it connects at once."""


def is_endpoint(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


class Endpoint:
    """A query or update URL, to be used in a `with` block. Every failure is an InputError.

    Credentials come from the environment (see `credentials`). Redirects are never followed, so they go nowhere else.

    Attributes:
        name: The URL without its query string, which may hold a key: what messages and run folders may show.
    """

    def __init__(self, url: str) -> None:
        try:
            self._url = httpx.URL(url)
        except httpx.InvalidURL:
            raise InputError("The endpoint's address is not a valid URL.") from None
        self.name = _public(self._url)
        if self._url.userinfo:
            raise InputError(f"The address of {self.name} holds credentials, which would end up in logs. {HOW_TO}")
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InputError(f"{excerpt(self.name)} is not an http or https address.")
        self._parameters_in_form = False
        self._credentials = credentials_for(self._url)
        auth = NegotiatedAuth(self._credentials) if self._credentials else None
        with network_settings():
            self._client = httpx.Client(auth=auth, headers={"User-Agent": user_agent()}, timeout=_TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def select(self, query: str) -> list[Binding]:
        """The rows of a SELECT. A store may cut them short without saying so: compare with `count`."""
        response = self._post(without_inference(self._url), {"query": query}, "application/sparql-results+json")
        if response.headers.get("X-SQL-State") == "S1TAT":
            raise InputError(f"{self.name} ran out of time and gave part of an answer. Use a dump of the graph.")
        try:
            return [dict(row) for row in response.json()["results"]["bindings"]]
        except (ValueError, LookupError, TypeError, RecursionError):
            kind = self._quote(response.headers.get("Content-Type", "an unknown type"))
            raise InputError(
                f"{self.name} did not answer with complete SPARQL JSON results ({kind}). Is it a query endpoint? "
                "An RDF file on the web must be downloaded first."
            ) from None

    def count(self, pattern: str) -> int:
        """How many solutions a graph pattern has."""
        rows = self.select(f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}")
        try:
            return int(rows[0]["n"]["value"])
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{self.name} did not answer a COUNT with a number.") from None

    def update(self, request: str) -> None:
        """Run a SPARQL Update. It may be sent again after a failure, so it must be idempotent."""
        self._post(self._url, {"update": request}, "*/*")

    def _post(self, url: httpx.URL, form: dict[str, Any], accept: str) -> httpx.Response:
        if self._parameters_in_form:
            url, form = url.copy_with(query=None), {name: url.params.get_list(name) for name in url.params} | form
        pauses = iter(_PAUSES)
        while True:
            pause = next(pauses, None)
            try:
                response = self._client.post(url, data=form, headers={"Accept": accept})
            except (httpx.HTTPError, NotImplementedError, UnicodeError) as error:
                unreachable = isinstance(error, httpx.ConnectError | httpx.TimeoutException)
                if pause is None or (unreachable and pause > _PAUSES[0]):
                    cause = self._quote(str(error)) or type(error).__name__
                    raise InputError(f"No answer from {self.name}: {cause}") from None
            else:
                if response.is_success:
                    return response
                if url.query and wants_parameters_in_form(response.text):
                    self._parameters_in_form = True
                    return self._post(url, form, accept)
                asked = retry_after(response) or 0
                if response.status_code not in BUSY or pause is None or asked > LONGEST_PAUSE:
                    raise InputError(self._refusal(response))
                pause = max(pause, asked)
            time.sleep(pause)

    def _refusal(self, response: httpx.Response) -> str:
        status = f"HTTP {response.status_code}"
        if response.next_request:
            target = self._quote(_public(response.next_request.url))
            return f"{self.name} redirects to {target}. Give that address if you trust it."
        if response.status_code in (401, 403):
            if self._credentials:
                return f"{self.name} refused the credentials in {self._credentials.prefix}_* ({status})."
            return f"{self.name} wants credentials ({status}). {HOW_TO}"
        if explanation := explained(response.text):
            return f"{self.name} {explanation}"
        return f"{self.name} answered {status}: {self._quote(response.text) or 'no reason given'}"

    def _quote(self, text: str) -> str:
        return excerpt(self._credentials.redact(text) if self._credentials else text)


def _public(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"", query=None, fragment=None))
