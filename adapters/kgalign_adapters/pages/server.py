"""The review, served on loopback.

Other sites cannot use it. Its path is a secret, so they cannot guess a URL. It answers only to its own Host, so a name
that is made to resolve here gets nothing. It takes a form only from its own Origin, and may not be framed.
"""

import os
import secrets
import socket
import threading
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from kgalign.errors import InputError
from kgalign_adapters.pages.reviewing import AnyReview
from kgalign_adapters.pages.workbench import Workbench

LOOPBACK = "127.0.0.1"
_MAX_FORM_BYTES = 2000
"""Ten times the longest form that the page sends."""


class ReviewServer(ThreadedWSGIServer):
    def __init__(self, review: AnyReview, port: int = 0) -> None:
        self.secret_path, self._nonce = f"/{secrets.token_urlsafe(24)}/", secrets.token_urlsafe(16)
        self._lock, self._is_open = threading.Lock(), False
        try:
            with socket.create_server((LOOPBACK, port)) as listener:
                super().__init__(LOOPBACK, port, self._serve, _QuietHandler, fd=listener.fileno())
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from error
        self.hosts = [f"{name}:{self.socket.getsockname()[1]}" for name in (LOOPBACK, "localhost")]
        self.url = f"http://{self.hosts[0]}{self.secret_path}"
        self.workbench, self._is_open = Workbench(review, self.secret_path, self._nonce), True

        self._pages = Flask(__name__, static_folder=None)
        self._pages.config["MAX_CONTENT_LENGTH"] = _MAX_FORM_BYTES
        self._pages.before_request(self._refuse_strangers)
        self._pages.after_request(self._add_headers)
        self._pages.register_blueprint(self.workbench.routes())
        self._pages.register_error_handler(ValueError, _no_such_page)
        self._pages.register_error_handler(InputError, _cannot_go_on)
        self._pages.register_error_handler(OSError, _cannot_go_on)

    def server_close(self) -> None:
        super().server_close()
        with self._lock:  # an answer that is being saved is finished first
            if self._is_open:
                self._is_open = False
                self.workbench.close()

    def _serve(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._lock:
            return self._pages(environ, start_response)

    def _refuse_strangers(self) -> Response | None:
        host, start = request.headers.get("Host"), request.path.encode()[: len(self.secret_path)]
        if host not in self.hosts or not secrets.compare_digest(start, self.secret_path.encode()):
            return _plain("Open the address that kgalign review printed.", HTTPStatus.FORBIDDEN)
        if request.method == "POST" and request.headers.get("Origin") != f"http://{host}":
            return _plain("Only the review page itself may send answers.", HTTPStatus.FORBIDDEN)
        return None if self._is_open else _plain("The review has ended.", HTTPStatus.SERVICE_UNAVAILABLE)

    def _add_headers(self, response: Response) -> Response:
        own = f"'nonce-{self._nonce}'"
        response.headers.update(
            {
                "Content-Security-Policy": (
                    f"default-src 'none'; img-src data:; style-src {own}; script-src {own}; "
                    "form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
                ),
                "Cache-Control": "no-store",
                "Cross-Origin-Opener-Policy": "same-origin",
                "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            }
        )
        return response


class _QuietHandler(WSGIRequestHandler):
    timeout = 30

    def log(self, type: str, message: str, *args: Any) -> None:
        """Requests hold the secret path, and are of no interest."""


def _no_such_page(_: Exception) -> Response:
    return _plain("There is no such entity, filter or action.", HTTPStatus.BAD_REQUEST)


def _cannot_go_on(error: Exception) -> Response:
    message = f"The review cannot go on: {error}\nPut that right, then go back and reload."
    return _plain(message, HTTPStatus.INTERNAL_SERVER_ERROR)


def _plain(text: str, status: HTTPStatus) -> Response:
    return Response(text.encode(errors="backslashreplace"), status, mimetype="text/plain")
