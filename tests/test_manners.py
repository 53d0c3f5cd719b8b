import asyncio
import gzip
import ssl
import subprocess
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import aiohttp
import pytest
from loopback import Server
from newsroom import story, story_page
from trials import publish

import newsloom
from newsloom.fetch.guard import AddressGuard
from newsloom.fetch.headers import SiteHeaders

HOME, PAGE = "http://courier.example", story_page(story(0))


@pytest.mark.parametrize(
    "pages",
    [
        {"/robots.txt": (403, {}, "Disallow: /")},
        {"/robots.txt": (302, {"Location": "/robots.txt"}, "")},
        {"/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: NewsLoom\nAllow: /a$\nDisallow: /"},
    ],
    ids=["4xx", "redirect loop", "our own group"],
)
def test_robots_txt_that_allows(proxy, pages):
    proxy.pages = pages | {"/a": PAGE}
    assert newsloom.fetch_article(f"{HOME}/a").title == story(0).title


def test_robots_txt_is_followed_to_another_host(proxy):
    proxy.pages = {
        "/robots.txt": (301, {"Location": "http://files.example/r"}, ""),
        "/r": "User-agent: *\nDisallow: /a",
    }
    with pytest.raises(newsloom.FetchError, match="forbids"):
        newsloom.fetch_article(f"{HOME}/a")


def test_crawl_delay(proxy):
    publish(proxy, "courier.example", range(3))
    proxy.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.1"
    list(newsloom.collect(HOME, delay=0))
    assert min(after.time - before.time for before, after in pairwise(proxy.requests)) >= 0.1


@pytest.mark.parametrize(
    "value",
    [
        lambda: "1",
        lambda: format_datetime(datetime.now(UTC) + timedelta(seconds=2), usegmt=True),
        lambda: (datetime.now(UTC) + timedelta(seconds=2)).ctime(),
    ],
    ids=["seconds", "date", "asctime"],
)
def test_retry_after_pauses_the_whole_host(proxy, value):
    publish(proxy, "courier.example", range(4))
    answers = iter([lambda: (429, {"Retry-After": value()}, ""), lambda: PAGE])
    proxy.pages[HOME + story(0).path] = lambda: next(answers)()

    assert len(list(newsloom.collect(HOME, delay=0.01))) == 4
    assert next(after.time - before.time for before, after in pairwise(proxy.requests) if before.status == 429) >= 0.95


def test_a_redirect_that_only_sets_a_cookie(proxy):
    proxy.pages["/a"] = lambda: (
        PAGE if proxy.requests[-1].headers["Cookie"] else (302, {"Location": "/a", "Set-Cookie": "a=1"}, "")
    )
    assert newsloom.fetch_article(f"{HOME}/a").title == story(0).title


@pytest.mark.parametrize(
    ("head", "followed"),
    [
        ('<meta http-equiv="Refresh" content="0; URL=\'/b\'">', True),
        ('<meta http-equiv="refresh" content="300; url=/b">', False),
        ('<meta http-equiv="refresh" content="1; url=/a">', False),
        ('<noscript><meta http-equiv="refresh" content="0; url=/b"></noscript>', False),
    ],
)
def test_meta_refresh(proxy, head, followed):
    proxy.pages = {"/a": story_page(story(0), head=head), "/b": story_page(story(1))}
    assert newsloom.fetch_article(f"{HOME}/a").title == story(followed).title


def test_a_users_headers_go_to_no_other_host(proxy):
    proxy.pages = {
        "/a": (302, {"Location": "http://cdn.courier.example/b"}, ""),
        "/b": (302, {"Location": "http://other.example/c"}, ""),
        "/c": PAGE,
    }
    newsloom.fetch_article(f"{HOME}/a", headers={"x-key": "k", "Cookie": "a=1", "User-Agent": "monitor"})

    sent = {
        (each.host, each.headers["X-Key"], each.headers["Cookie"], each.headers["User-Agent"] == "monitor")
        for each in proxy.requests
    }
    assert sent == {
        ("courier.example", "k", "a=1", True),
        ("cdn.courier.example", None, None, False),
        ("other.example", None, None, False),
    }


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://www.courier.example/a", True),
        ("http://courier.example/", False),
        ("https://courier.example:8443/", False),
    ],
)
def test_headers_keep_to_their_port_and_to_https(url, sent):
    assert bool(SiteHeaders("https://courier.example/", {"X-Key": "k"}).for_url(url)) == sent


@pytest.mark.parametrize("headers", [{"X-Key": "s3cret\r\nHost: x"}, {"s3cret key": "x"}, {"host": "s3cret"}])
def test_a_bad_header_is_refused_without_its_value(proxy, headers):
    with pytest.raises(newsloom.InputError) as refusal:
        newsloom.fetch_article(f"{HOME}/a", headers=headers)
    assert "s3cret" not in str(refusal.value)


def test_a_public_page_cannot_lead_to_the_proxys_own_host(proxy):
    proxy.pages = {"/a": (302, {"Location": f"{proxy.url}/secret"}, "")}
    with pytest.raises(newsloom.FetchError, match="private address"):
        newsloom.fetch_article(f"{HOME}/a")
    assert "/secret" not in proxy.paths


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::", "0.0.0.0"]
)
def test_other_spellings_of_a_private_address(address):
    async def check():
        AddressGuard().check("intranet.example", address)

    with pytest.raises(newsloom.FetchError, match="private address"):
        asyncio.run(check())


def test_a_bomb_ends_at_the_limit(server):
    server.pages = {"/a": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 60_000_000, 1))}
    with pytest.raises(newsloom.FetchError, match="larger than the limit"):
        newsloom.fetch_article(f"{server.url}/a")


def test_an_answer_that_trickles_ends_at_the_time_limit(server, monkeypatch):
    def trickle(handler, body):
        handler.answer(200, {"Content-Length": "99999"}, b"") if body else None
        while body:
            handler.wfile.write(b" ")
            time.sleep(0.02)

    monkeypatch.setattr("newsloom.fetch.transport._TIMEOUT", aiohttp.ClientTimeout(total=0.5))
    server.pages, server.fault = {"/a": PAGE}, trickle
    with pytest.raises(newsloom.FetchError, match="in time"):
        newsloom.fetch_article(f"{server.url}/a")


def test_an_untrusted_certificate_is_refused():
    keys = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key", "-out", "cert"]
    subprocess.run(["openssl", "req", "-x509", "-subj", "/CN=localhost", *keys], check=True, capture_output=True)
    context, secure = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Server()
    context.load_cert_chain("cert", "key")
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    with secure, pytest.raises(newsloom.FetchError, match="no valid certificate"):
        newsloom.fetch_article(f"https://localhost:{secure.server_port}/a")
