"""A loopback HTTP server whose answers a test scripts."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes


@dataclass
class Reply:
    """A body given in pieces is sent without a length."""

    body: bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def redirect(target: str, status: int = 302) -> Reply:
    return Reply(status=status, headers={"Location": target})


class Server:
    """`answer` gives the reply to each request, or None for silence."""

    def __init__(self) -> None:
        self.answer: Callable[[Request], Reply | None] = lambda request: Reply(status=404)
        self.requests: list[Request] = []
        self.closing = threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                request = Request(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
                server.requests.append(request)
                if (reply := server.answer(request)) is None:
                    server.closing.wait()
                    return
                length = {"Content-Length": str(len(reply.body))} if isinstance(reply.body, bytes) else {}
                with suppress(ConnectionError):
                    self.send_response(reply.status)
                    for name, value in (length | reply.headers).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.writelines([reply.body] if isinstance(reply.body, bytes) else reply.body)

            do_POST = do_GET

            def log_message(self, *arguments: object) -> None:
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._http.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"

    @property
    def paths(self) -> list[str]:
        return [request.path for request in self.requests]

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
