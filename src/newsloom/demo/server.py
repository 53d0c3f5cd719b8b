"""Serves the demonstration paper to this machine alone."""

from __future__ import annotations

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from newsloom import clock
from newsloom.demo.pages import site


class DemoServer(ThreadingHTTPServer):
    def __init__(self, port: int, *, is_later: bool) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.origin = f"http://localhost:{self.server_port}"
        self.pages = site(self.origin, clock.now(), is_later=is_later)


class _Handler(BaseHTTPRequestHandler):
    server: DemoServer

    def do_GET(self) -> None:
        page = self.server.pages.get(self.path)
        if page is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = page.encode()
        media_type = "application/atom+xml" if self.path.endswith(".xml") else "text/html"
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        """A line for each request would bury the paper's address."""
