"""Serve the desk to this machine alone, at an address that other users and pages cannot guess."""

import json
import secrets
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from autograder.desk.desk import Desk
from autograder.pages import render

MOST_REQUEST_BYTES = 1024**2


def desk_page() -> str:
    """Only its own script carries the nonce, so no other can run in it."""
    return render("desk/page.html", nonce=secrets.token_urlsafe(18))


class DeskServer(ThreadingHTTPServer):
    def __init__(self, desk: Desk, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.desk, self.path = desk, f"/{secrets.token_urlsafe(24)}"
        self.url = f"http://127.0.0.1:{self.server_port}{self.path}"


class _Handler(BaseHTTPRequestHandler):
    server: DeskServer

    def do_GET(self) -> None:
        if self._is_allowed():
            self._send("text/html", desk_page())

    def do_POST(self) -> None:
        if not self._is_allowed():
            return
        size = int(self.headers.get("Content-Length", 0))
        if not 0 < size <= MOST_REQUEST_BYTES:
            return self.send_error(413)
        reply = self.server.desk.call(json.loads(self.rfile.read(size)))
        self._send("application/json", json.dumps(reply))

    def _is_allowed(self) -> bool:
        if not (allowed := secrets.compare_digest(self.path.encode(), self.server.path.encode())):
            self.send_error(404, "Open the address that `coursekit mark` printed")
        return allowed

    def _send(self, kind: str, text: str) -> None:
        data = text.encode("utf-8", "replace")
        with suppress(ConnectionError):  # the page was closed
            self.send_response(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *parts: Any) -> None:
        pass
