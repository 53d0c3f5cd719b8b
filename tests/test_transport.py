"""What a browser reads, and a strict HTTP client would not."""

import asyncio
import gzip
import select
import socket
import ssl
import subprocess
from contextlib import contextmanager
from itertools import pairwise

import pytest
from loopback import Handler, Server
from newsroom import list_page, story, story_page
from trials import publish

import newsloom
from newsloom.fetch import connections, robots
from newsloom.fetch.guard import AddressGuard
from newsloom.fetch.robots import Robots, RobotsCache
from newsloom.fetch.transport import Transport
from newsloom.store import Store

HOME = "http://courier.example"
TITLE = story(0).title
PAGE = story_page(story(0))
LENGTH = len(PAGE.encode())


def answer_raw(server, headers, body):
    def write(handler, _):
        if handler.path.endswith("/a"):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n" + headers + b"\r\n\r\n" + body)
            handler.close_connection = True
        return handler.path.endswith("/a")

    server.fault = write


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (f"Content-Length: {LENGTH}\r\ncontent-length: {LENGTH}", PAGE.encode()),
        (f"Content-Length: {LENGTH}, {LENGTH}", PAGE.encode()),
        ("Content-Length: 5\r\nTransfer-Encoding: chunked", f"{LENGTH:x}\r\n{PAGE}\r\n0\r\n\r\n".encode()),
        ("Content-Security-Policy: " + "a.example " * 7000, PAGE.encode()),
        ("\r\n".join(f"Link: </{number}.css>" for number in range(200)), PAGE.encode()),
        ("Cache Control: none\r\nno colon", PAGE.encode()),
        ("Content-Encoding: X-GZIP", gzip.compress(PAGE.encode())),
    ],
    ids=["two lengths", "a list of lengths", "length and chunks", "long header", "many headers", "no header", "x-gzip"],
)
def test_untidy_answers_are_read(server, headers, body):
    answer_raw(server, headers.encode(), body)
    assert newsloom.fetch_article(f"{server.url}/a").body == "\n\n".join(story(0).paragraphs)


def test_two_lengths_that_differ_are_refused(server):
    answer_raw(server, f"Content-Length: 900\r\nContent-Length: {LENGTH}".encode(), PAGE.encode())
    with pytest.raises(newsloom.FetchError, match="damaged"):
        newsloom.fetch_article(f"{server.url}/a")


@pytest.mark.parametrize("cookie", ["id=YWJj/+x==", 'id="a=b"', "id=a,b c", 'id={"a":1}'])
def test_a_cookie_goes_back_as_it_came(proxy, cookie):
    proxy.pages = {"/a": (302, {"Location": "/b", "Set-Cookie": f"{cookie}; Path=/"}, ""), "/b": PAGE}
    newsloom.fetch_article(f"{HOME}/a", headers={"Cookie": "own=a/b=="})
    assert set(proxy.requests[-1].headers["Cookie"].split("; ")) == {cookie, "own=a/b=="}


@pytest.mark.parametrize(
    "page",
    [
        '<script>location.href="/b"</script>',
        "<html><script language=javascript>\n<!--\n// to the edition\n window.location = '/b';\n//-->\n</script>",
        '<script>setTimeout(function () { top.location.replace("http://courier.example/b"); }, 500);</script>',
        """<script>setTimeout("location.href='/b'", 0)</script>""",
        """<body onLoad="javascript:self.location='b'">""",
        "<META CONTENT='0;URL=/b' HTTP-EQUIV=REFRESH>",
        (200, {"Refresh": "0; url=/b"}, ""),
    ],
)
def test_a_page_that_only_redirects_is_followed(proxy, page):
    proxy.pages = {"/a": page, "/b": PAGE}
    assert newsloom.fetch_article(f"{HOME}/a").url == f"{HOME}/b"
    assert proxy.paths == ["/robots.txt", "/a", "/b"]


@pytest.mark.parametrize(
    "head",
    [
        '<script>if (isPhone) location.href = "/b"</script>',
        '<script>function leave() { location.href = "/b" }</script>',
        '<script>setTimeout(function () { location.href = "/b" }, 60000)</script>',
        '<!-- <script>location.href = "/b"</script> -->',
    ],
)
def test_other_scripts_do_not_redirect(proxy, head):
    proxy.pages = {"/a": story_page(story(0), head=head), "/b": story_page(story(1))}
    assert newsloom.fetch_article(f"{HOME}/a").title == TITLE


def test_a_home_page_that_is_only_a_script_is_collected(proxy):
    proxy.pages = {each.path: story_page(each) for each in map(story, range(4))}
    proxy.pages["/"] = '<script>location.href="/cn/index.html"</script>'
    proxy.pages["/cn/index.html"] = list_page("News", [story(number) for number in range(4)])
    assert len(list(newsloom.collect(HOME, delay=0))) == 4


@pytest.mark.parametrize(("encoding", "escaped"), [("gbk", "%D0%C2%CE%C5"), ("utf-8", "%E6%96%B0%E9%97%BB")])
def test_a_location_goes_back_in_its_own_bytes(proxy, encoding, escaped):
    location = "/新闻?class=新闻".encode(encoding).decode("latin-1")
    proxy.pages = {"/a": (302, {"Location": location}, ""), f"/{escaped}?class={escaped}": PAGE}
    assert newsloom.fetch_article(f"{HOME}/a").title == TITLE


@pytest.mark.parametrize(
    ("encoding", "query"), [("gbk", "%D0%C2%C2%84"), ("big5", "%B7s%BBD"), ("utf-8", "%E6%96%B0%E8%81%9E")]
)
def test_a_links_query_is_sent_in_the_pages_encoding_and_its_path_in_utf8(encoding, query):
    stories = [story(number, path=f"/新/show.asp?id={4000 + number}&class=新聞") for number in range(5)]
    page = list_page("新聞", stories).replace("utf-8", encoding).encode(encoding, "xmlcharrefreplace")
    assert newsloom.find_links(page, HOME).articles[0] == f"{HOME}/%E6%96%B0/show.asp?id=4000&class={query}"


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: news\nDisallow: /", True),
        ("User-agent: newsloom-images\nDisallow: /", True),
        ("User-agent: NewsLoom/1.0\nDisallow: /\nUser-agent: *\nAllow: /", False),
        ("User-agent: newsloom\nDisallow:\nUser-agent: *\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: newsloom", True),
        ("User-agent: newsloom\nSitemap: /s\n\nUser-agent: other\nDisallow: /a # ours too", False),
        ("User-agent: *\nDisallow: /b\nUser-agent: other\nDisallow: /a", True),
        ("User-agent: *\nDisallow: /b\nUser-agent: 360Spider\nDisallow: /a", True),
        ("User-agent: newsloom\nDisallow: /b\nUser-agent: x\nAllow: /\nuser agent : newsloom\rdisallow: /a", False),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_which_group_of_robots_txt_is_ours(text, allowed, encoding):
    assert Robots.parse(text.encode(encoding)).allows(f"{HOME}/a") == allowed


def test_robots_txt_is_read_once_across_calls_and_its_delay_holds(proxy):
    proxy.pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 0.2\nDisallow: /b", "/a": PAGE}
    for _ in range(3):
        newsloom.fetch_article(f"{HOME}/a")
    with pytest.raises(newsloom.FetchError, match="forbids"):
        newsloom.fetch_article(f"{HOME}/b")

    assert proxy.paths == ["/robots.txt", "/a", "/a", "/a"]
    assert min(after.time - before.time for before, after in pairwise(proxy.requests)) >= 0.2


def test_the_robots_cache_forgets_what_was_used_longest_ago(monkeypatch):
    entry = Robots.parse(b"")
    monkeypatch.setattr(robots, "MAX_CACHED_RULES", 2 * entry.size)
    cache = RobotsCache()
    for origin in "abac":
        if cache.get((origin, None)) is None:
            cache.put((origin, None), entry)
    assert [origin for origin in "abc" if cache.get((origin, None))] == ["a", "c"]


def test_idle_connections_are_kept_for_a_limited_number_of_hosts(proxy, monkeypatch):
    monkeypatch.setattr(connections, "MAX_IDLE_HOSTS", 2)
    ports = []
    proxy.fault = lambda handler, _: ports.append(handler.client_address[1])

    async def ask():
        transport = Transport()
        for name in "abcca":
            await transport.send(f"http://{name}.example/")
        await transport.close()

    asyncio.run(ask())
    assert ports[2] == ports[3]
    assert ports[0] != ports[4]


@contextmanager
def tls_server(ciphers=None, name="localhost"):
    """Its certificate is in the file `cert`."""
    keys = ["-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "cert"]
    subprocess.run(["openssl", "req", "-x509", "-subj", f"/CN={name}", *keys], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    if ciphers:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
    server = Server()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = f"https://localhost:{server.server_port}"
    server.pages = {"/a": PAGE}
    with server:
        yield server


@pytest.fixture
def trusted(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))


@pytest.mark.parametrize("ciphers", [None, "AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA"])
def test_the_ciphers_of_a_browser(trusted, ciphers):
    with tls_server(ciphers) as server:
        assert newsloom.fetch_article(f"{server.url}/a").title == TITLE


def test_https_through_a_proxys_tunnel(trusted, proxy, monkeypatch):
    def tunnel(handler):
        """To the test's own TLS server, whatever was asked for."""
        with socket.create_connection(server.server_address) as far:
            handler.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other_end = {handler.connection: far, far: handler.connection}
            while data := (ready := select.select(other_end, [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)
        handler.close_connection = True

    monkeypatch.setattr(Handler, "do_CONNECT", tunnel, raising=False)
    with tls_server(name="courier.example") as server:
        assert newsloom.fetch_article("courier.example/a").url == "https://courier.example/a"


def test_a_python_with_no_certificate_file_asks_the_system(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "none"))
    with tls_server() as server:
        with pytest.raises(newsloom.FetchError, match="no valid certificate"):
            newsloom.fetch_article(f"{server.url}/a")
        monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(tmp_path / "cert")])
        assert newsloom.fetch_article(f"{server.url}/a").title == TITLE


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"name": "other.example"}, "no valid certificate: Hostname mismatch"),
        ({"ciphers": "AES128-CCM8"}, "could not agree on a secure connection: .*handshake failure"),
    ],
)
def test_a_tls_failure_names_its_cause(trusted, options, cause):
    with tls_server(**options) as server, pytest.raises(newsloom.FetchError, match=cause):
        newsloom.fetch_article(f"{server.url}/a")


def test_an_address_with_no_scheme_falls_back_to_http(server):
    server.pages = {"/a": PAGE}
    assert newsloom.fetch_article(f"127.0.0.1:{server.server_port}/a").url == f"{server.url}/a"


@pytest.mark.parametrize(("scheme", "headers"), [("https://", {}), ("", {"Cookie": "a=1"})])
def test_but_not_if_https_was_asked_for_or_with_the_users_cookies(server, scheme, headers):
    with pytest.raises(newsloom.FetchError, match="does not speak https"):
        newsloom.fetch_article(f"{scheme}127.0.0.1:{server.server_port}/a", headers=headers)
    assert server.requests == []


def test_nor_after_a_certificate_error():
    with tls_server() as server, pytest.raises(newsloom.FetchError, match="no valid certificate: self-signed"):
        newsloom.fetch_article(f"localhost:{server.server_port}/a")


def test_an_address_with_no_scheme_is_collected_and_watched(proxy, command):
    publish(proxy, "courier.example", range(3))
    publish(proxy, "ledger.example", range(3, 6))
    assert len(list(newsloom.collect("courier.example", "news.db", delay=0))) == 3

    command("sites", "add", "ledger.example", "--delay", 0, "--db", "news.db")
    with Store("news.db") as store:
        [watched] = store.watched.all()
    assert len(list(newsloom.collect(watched.url, "news.db", delay=0))) == 3


@pytest.mark.parametrize(
    ("start", "other", "allowed"),
    [("198.18.0.5", "198.19.0.9", True), ("198.18.0.5", "10.0.0.9", False), ("10.0.0.5", "198.18.0.9", False)],
)
def test_a_proxys_address_range_counts_only_if_the_start_host_is_in_it(monkeypatch, start, other, allowed):
    """Only names are looked up, in this table, and nothing is connected to."""
    addresses = {"courier.example": start, "news.courier.example": other}
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *_, **__: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (addresses[host], 80))],
    )

    async def is_allowed():
        guard = AddressGuard()
        guard.trust("courier.example")
        try:
            return bool(await guard.resolve("news.courier.example"))
        except newsloom.FetchError:
            return False

    assert asyncio.run(is_allowed()) == allowed
