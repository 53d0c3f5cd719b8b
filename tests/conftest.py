import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


class Server(ThreadingHTTPServer):
    """A site on loopback, which is also a proxy that answers for any host and forwards nothing.

    `pages` is keyed by path, or by whole address. A value is a body, a (status, headers, body) triple, or a function
    that gives one. `fallback` is asked for every other path.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.fallback = lambda path: None
        self.requests = []

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def handle_error(self, *_):
        pass


class Request:
    def __init__(self, handler):
        parts = urlsplit(handler.path)
        self.target, self.headers, self.time = handler.path, handler.headers, time.monotonic()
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
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or (name.startswith("NEWSLOOM_") and name != "NEWSLOOM_CHROMIUM"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def proxy(server, monkeypatch):
    """The server, with every request sent through it."""
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, server.url)
    return server


@pytest.fixture
def command():
    def run(*arguments, stdin=b""):
        done = subprocess.run(
            [sys.executable, "-m", "newsloom", *map(str, arguments)], input=stdin, capture_output=True
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def db():
    return "news.db"
