"""The console as it is run for a team: behind a TLS proxy with a token, and over PostgreSQL with its own workers."""

import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import HTTPSHandler

import feedparser
import pytest
from stock import article, put
from trials import publish, running, wait_until

expect = pytest.importorskip("playwright.sync_api").expect


class Forwarder(BaseHTTPRequestHandler):
    """Passes `Host` on and names the scheme, as the usual proxies are set to do."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection("127.0.0.1", self.server.behind)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers) | {"X-Forwarded-Proto": "https"})
            answer = connection.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())

    def do_POST(self):
        self.do_GET()


@contextmanager
def tls_proxy(port):
    """Its certificate is in the file `cert`."""
    keys = ["-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "cert"]
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", "req", "-x509", *names, *keys], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.behind = port
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_a_browser_and_a_feed_reader_behind_a_tls_proxy_with_a_token(browser, serve):
    put("newsloom.db", [article(1, "河桥重新开放 & more", "市政府星期一宣布。", language="zh")])
    with tls_proxy(serve("--token", "s3cret", "--no-worker").port) as url:
        credentials = {"username": "anyone", "password": "s3cret"}
        with browser.new_context(base_url=url, ignore_https_errors=True, http_credentials=credentials) as context:
            page = context.new_page()
            page.goto("/")
            page.get_by_label("Addresses of news sites").press_sequentially("courier.example\n")
            expect(page).to_have_url(f"{url}/sites/courier.example")
            page.get_by_role("button", name="中文").click()
            page.get_by_role("button", name="暂停").click()
            expect(page.get_by_role("heading", level=1)).to_contain_text("已暂停")
            feed_url = page.locator("link[rel=alternate]").evaluate("link => link.href")

        trusting = HTTPSHandler(context=ssl.create_default_context(cadata=Path("cert").read_text()))
        assert feedparser.parse(feed_url, handlers=[trusting]).status == 401
        feed = feedparser.parse(feed_url.replace("://", "://anyone:s3cret@"), handlers=[trusting])

    assert (feed.bozo, feed.version, feed.headers["content-type"]) == (
        False,
        "atom10",
        "application/atom+xml; charset=utf-8",
    )
    assert [link.href for link in feed.feed.links if link.rel == "self"] == [feed_url]
    assert [entry.title for entry in feed.entries] == ["河桥重新开放 & more"]


def test_over_postgresql_with_separate_workers(browser, serve, server, postgres):
    db = postgres.new_database()
    api = serve("--db", db, "--no-worker")
    publish(server, "courier.example", range(4))
    publish(server, "ledger.example", range(4, 9))
    with browser.new_context(base_url=api.url) as context:
        page = context.new_page()
        page.goto("/")
        page.get_by_label("Addresses of news sites").fill("http://courier.example\nhttp://ledger.example")
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_text("No worker has run yet.")).to_be_visible()

        worker = ("worker", "--db", db)
        with running(server, *worker) as first, running(server, *worker) as second:
            wait_until(lambda: api.get("/api/sites").json["workers"] == 2)
            expect(page.get_by_text("healthy")).to_have_count(2)
            expect(page.get_by_role("link", name="9 stories")).to_be_visible()
            first.terminate()
            second.terminate()
            expect(page.get_by_text("No worker has run since")).to_be_visible()

    assert api.ask("POST", "/stories/1/drop").status == 303
    site = "/sites/courier.example"
    paths = ["/stories?language=en&count=1", "/stories/2", "/dropped", "/dropped?by=user", "/corrections", "/alerts"]
    assert {api.get(path).status for path in (*paths, site, f"{site}/missing", f"{site}/settings")} == {200}
