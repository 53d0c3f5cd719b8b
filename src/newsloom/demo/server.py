"""Serves the demonstration paper to this machine alone."""

from __future__ import annotations

import json
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from newsloom import clock
from newsloom.demo.pages import site


class DemoServer(ThreadingHTTPServer):
    def __init__(self, port: int, *, is_later: bool, on_alert: Callable[[str], None] = print) -> None:
        """`on_alert` is given the headline of each alert that is posted to /webhook."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.origin = f"http://localhost:{self.server_port}"
        self.pages = site(self.origin, clock.now(), is_later=is_later)
        self.on_alert = on_alert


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

    def do_POST(self) -> None:
        """Stands in for a user's own webhook, so that alerts can be tried too."""
        if self.path != "/webhook":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        try:
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            title = message["article"]["title"]
        except (KeyError, TypeError, ValueError):
            self.send_error(HTTPStatus.BAD_REQUEST, "This webhook takes only the json format")
            return
        self.server.on_alert(str(title))
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        """A line for each request would bury the paper's address."""
