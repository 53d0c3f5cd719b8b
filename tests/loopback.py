"""A web server on loopback for invented sites."""

import hashlib
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

needs_browser = pytest.mark.skipif(
    not (find_spec("playwright") and shutil.which("chromium")), reason="needs the render extra and Chromium"
)


class Server(ThreadingHTTPServer):
    """A site on loopback, which is also a proxy that answers for any host and forwards nothing.

    `pages` is keyed by path, or by whole address. A value is a body, a (status, headers, body) triple, or a function
    that gives one. `fallback` is asked for every other path. `fault` may take over the answer to a request, by
    returning True. With `has_etags`, conditional requests are answered.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.fallback = lambda path: None
        self.fault = lambda handler, body: False
        self.has_etags = False
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def as_proxy(self):
        return {"http_proxy": self.url, "https_proxy": self.url, "no_proxy": ""}

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def handle_error(self, *_):
        pass


class Request:
    def __init__(self, handler):
        parts = urlsplit(handler.path)
        self.target, self.headers, self.time = handler.path, handler.headers, time.monotonic()
        self.host, self.status = handler.headers["Host"], None
        self.path = parts.path + (f"?{parts.query}" if parts.query else "")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request, pages = Request(self), self.server.pages
        self.server.requests.append(request)
        page = pages.get(request.target) or pages.get(request.path) or self.server.fallback(request.path)
        page = page() if callable(page) else page
        status, headers, body = page if isinstance(page, tuple) else (200 if page else 404, {}, page or "")
        body = body.encode() if isinstance(body, str) else body
        if self.server.has_etags and status == 200:
            headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"', **headers}
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, body = 304, b""
        request.status = status
        if not self.server.fault(self, body):
            self.answer(status, headers, body)

    def answer(self, status, headers, body):
        """A header whose value is None is left out."""
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": str(len(body)), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
