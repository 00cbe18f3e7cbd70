"""The review page, served on loopback.

Other sites cannot use it. Its path is a secret, so they cannot guess a URL. It answers only to its own Host, so a name
that is made to resolve here gets nothing. It takes a form only from its own Origin, and may not be framed.
"""

import secrets
import threading
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from kgalign.errors import InputError
from kgalign.explain.explainer import Entity, Pair
from kgalign_adapters.pages.rendering import render
from kgalign_adapters.pages.reviewing import Review
from kgalign_adapters.runs import audit, layout
from kgalign_adapters.runs.decisions import ACCEPT, REJECT, Verdicts
from kgalign_adapters.runs.thumbnails import Thumbnails

LOOPBACK = "127.0.0.1"
_MAX_FORM_BYTES = 1000
_OPTIONS = 10

Fields = Mapping[str, str]


class Option(NamedTuple):
    """A candidate in the list. `rival` names the entity that it is linked to, if that is another."""

    entity: Entity
    confidence: float | None
    rival: str | None
    query: str


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, review: Review, port: int = 0) -> None:
        self.review, self.lock = review, threading.Lock()
        self.thumbnails = Thumbnails(review.run.folder / layout.THUMBNAILS, review.explainer.graphs)
        self.secret_path, self.nonce = f"/{secrets.token_urlsafe(24)}/", secrets.token_urlsafe(16)
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from error
        self.hosts = [f"{name}:{self.server_port}" for name in (LOOPBACK, "localhost")]
        self.url = f"http://{self.hosts[0]}{self.secret_path}"

    def server_close(self) -> None:
        super().server_close()
        with self.lock:  # an answer that is being saved is finished first
            self.thumbnails.close()

    def page(self, query: Fields) -> bytes:
        review, explainer = self.review, self.review.explainer
        asked, shown = self._pairs(query) or (review.next_pair(),) * 2
        return render(
            "review.html",
            self.thumbnails,
            nonce=self.nonce,
            review=review,
            verdicts=Verdicts.of(review.decisions),
            audit=audit.measure(review.run.proposed, review.decisions),
            links_file=str(review.run.folder / layout.LINKS),
            comparison=shown and explainer.compare(*shown),
            others=[self._option(asked, pair) for pair in review.options(asked)[:_OPTIONS]] if asked else [],
            query=_query(asked, shown) if asked and shown else "",
        )

    def act(self, query: Fields, form: Fields) -> str:
        """Do what the form says, unless it is stale, and give the query of the page to show next."""
        review, action, pairs = self.review, form["action"], self._pairs(query)
        if form["step"] != str(review.step):
            return ""
        if action == "undo":
            return _query(undone, undone) if (undone := review.undo()) else ""
        if pairs is None or action not in (ACCEPT, REJECT, "skip"):
            raise ValueError(action)
        asked, shown = pairs
        if action == "skip":
            review.skip(asked)
        else:
            review.decide(asked, shown, action)
        return _query(asked, asked) if action == REJECT and shown != asked else ""

    def _pairs(self, query: Fields) -> tuple[Pair, Pair] | None:
        """The pair that was asked about, and the one on show."""
        if not query:
            return None
        left, asked, shown = (int(query[name]) for name in ("left", "asked", "shown"))
        lefts, rights = (range(len(graph.index)) for graph in self.review.explainer.graphs)
        if left not in lefts or asked not in rights or shown not in rights:
            raise ValueError(query)
        return (left, asked), (left, shown)

    def _option(self, asked: Pair, pair: Pair) -> Option:
        explainer = self.review.explainer
        rival = explainer.partner(1, pair[1])
        name = None if rival is None or rival == pair[0] else explainer.sides[0].label(rival)
        return Option(explainer.entity(1, pair[1]), explainer.confidence(*pair), name, _query(asked, pair))


def _query(asked: Pair, shown: Pair) -> str:
    return urlencode({"left": asked[0], "asked": asked[1], "shown": shown[1]})


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        self._serve(lambda query: self._send(HTTPStatus.OK, self.server.page(query), kind="html"))

    def do_POST(self) -> None:
        def act(query: Fields) -> None:
            self._send(HTTPStatus.SEE_OTHER, location=f"{self.server.secret_path}?{self.server.act(query, form)}")

        length = self.headers.get("Content-Length", "")
        if self.headers.get("Origin") != f"http://{self.headers.get('Host')}":
            self._send(HTTPStatus.FORBIDDEN, b"Only the review page itself may send answers.")
        elif not length.isdecimal() or int(length) > _MAX_FORM_BYTES:
            self._send(HTTPStatus.BAD_REQUEST, b"This is not the review page's form.")
        else:
            form = dict(parse_qsl(self.rfile.read(int(length)).decode("latin-1")))
            self._serve(act)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests hold the secret path, and are of no interest."""

    def _serve(self, respond: Callable[[Fields], None]) -> None:
        path, _, query = self.path.partition("?")
        is_ours = secrets.compare_digest(path.encode(), self.server.secret_path.encode())
        if not is_ours or self.headers.get("Host") not in self.server.hosts:
            self._send(HTTPStatus.FORBIDDEN, b"Open the address that kgalign review printed.")
            return
        try:
            with self.server.lock:
                respond(dict(parse_qsl(query)))
        except (ConnectionError, TimeoutError):
            pass  # the browser has moved on
        except (KeyError, ValueError):
            self._send(HTTPStatus.BAD_REQUEST, b"There is no such pair or action.")
        except (InputError, OSError) as error:
            message = f"Cannot save the review: {error}\nPut that right, then go back and reload."
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, message.encode(errors="backslashreplace"))

    def _send(self, status: HTTPStatus, body: bytes = b"", *, kind: str = "plain", location: str = "") -> None:
        own = f"'nonce-{self.server.nonce}'"
        headers = {
            "Content-Type": f"text/{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": (
                f"default-src 'none'; img-src data:; style-src {own}; script-src {own}; "
                "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
            ),
            "Cache-Control": "no-store",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            **({"Location": location} if location else {}),
        }
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
