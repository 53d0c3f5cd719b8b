import asyncio
import io
import socket
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from loopback import needs_browser
from newsroom import list_markup, paged_story, pager, shell, story, story_markup, story_page
from PIL import Image

import newsloom
from newsloom.fetch.guard import AddressGuard
from newsloom.store import Store

ARTICLE = story(0)
WHOLE = "\n\n".join(ARTICLE.paragraphs)
SECOND = ARTICLE.path.replace(".html", "_2.html")


@pytest.mark.parametrize("path", [ARTICLE.path, SECOND])
def test_pages_are_merged_from_whichever_is_asked_for(server, path):
    server.pages = paged_story(ARTICLE)
    article = newsloom.fetch_article(server.url + path)

    assert (article.title, article.body, article.incomplete, article.next_page) == (ARTICLE.title, WHOLE, False, None)
    assert article.url == server.url + ARTICLE.path


def test_a_missing_page_makes_the_story_incomplete(server):
    server.pages = paged_story(ARTICLE) | {SECOND: None}
    article = newsloom.fetch_article(server.url + ARTICLE.path)

    assert (article.incomplete, article.next_page) == (True, server.url + SECOND)


@pytest.mark.parametrize("second", [story(9), ARTICLE], ids=["another story", "the same text again"])
def test_a_next_page_that_does_not_continue_the_story_is_not_merged(server, second):
    server.pages = {ARTICLE.path: story_page(ARTICLE, after=pager(ARTICLE.path, 1, 2)), SECOND: story_page(second)}
    article = newsloom.fetch_article(server.url + ARTICLE.path)

    assert SECOND in server.paths
    assert (article.body, article.incomplete) == (WHOLE, False)


def test_redirects_cookies_and_the_headers_charset(server):
    told = replace(ARTICLE, title="Мост закрыт после проверки")
    page = story_page(told).replace("©", "").replace("·", "|").encode("koi8-r")
    server.pages = {
        "/old": (302, {"Location": "/new", "Set-Cookie": "seen=1"}, ""),
        "/new": (200, {"Content-Type": "text/html; charset=koi8-r"}, page),
    }
    article = newsloom.fetch_article(f"{server.url}/old")

    assert (article.url, article.title) == (f"{server.url}/new", told.title)
    assert server.requests[-1].headers["Cookie"] == "seen=1"
    assert "newsloom/" in server.requests[-1].headers["User-Agent"]


def test_a_passing_failure_is_tried_again(server):
    answers = iter([(503, {}, ""), story_page(ARTICLE)])
    server.pages = {ARTICLE.path: lambda: next(answers)}
    assert newsloom.fetch_article(server.url + ARTICLE.path).title == ARTICLE.title


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "404 Not Found"),
        ({"/a": (302, {"Location": "/a"}, "")}, "loop"),
        ({"/a": (200, {"Content-Length": "99000000"}, "")}, "larger than the limit"),
        ({"/a": (200, {"Content-Length": "900", "Connection": "close"}, "<p>cut")}, "cut or damaged"),
        ({"/a": b"%PDF-1.4"}, "PDF"),
        ({"/a": "<p>x", "/robots.txt": "\ufeffUser-agent: newsloom\nDisallow: /a"}, "robots.txt"),
        ({"/a": "<p>x", "/robots.txt": (500, {}, "")}, "robots.txt"),
    ],
)
def test_failures_name_their_cause(server, pages, cause):
    server.pages = pages
    with pytest.raises(newsloom.NewsloomError, match=cause):
        newsloom.fetch_article(f"{server.url}/a")


def test_a_dead_host():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(newsloom.FetchError, match="cannot connect"):
            newsloom.fetch_article(f"http://127.0.0.1:{unanswered.getsockname()[1]}/")


def test_a_page_cannot_lead_to_a_private_host_that_was_not_named(server):
    server.pages = {"/a": (302, {"Location": f"http://localhost:{server.server_port}/secret"}, "")}
    with pytest.raises(newsloom.FetchError, match="private address"):
        newsloom.fetch_article(f"{server.url}/a")
    assert "/secret" not in server.paths


def test_the_guard_judges_what_a_name_resolves_to():
    async def check():
        guard = AddressGuard()
        with pytest.raises(newsloom.FetchError, match="private address"):
            guard.check("intranet.example", "127.0.0.1")
        guard.trust("localhost")
        assert await guard.resolve("localhost")

    asyncio.run(check())


def test_works_inside_a_running_event_loop(server):
    server.pages = {ARTICLE.path: story_page(ARTICLE)}

    async def notebook_cell():
        return newsloom.fetch_article(server.url + ARTICLE.path)

    assert asyncio.run(notebook_cell()).title == ARTICLE.title


def png(width, height, *, flat=False):
    pixels = bytes(width * height) if flat else Random(0).randbytes(width * height)
    Image.frombytes("L", (width, height), pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_pictures_are_measured_and_the_kept_ones_saved(server):
    files = {
        "/a.png": png(40, 40),
        "/b.png": png(900, 100),
        "/c.png": png(600, 400, flat=True),
        "/d.png": png(600, 400),
    }
    body = "".join(
        f'<p>{text}</p><p><img src="{path}"></p>' for text, path in zip(ARTICLE.paragraphs, files, strict=True)
    )
    server.pages = files | {ARTICLE.path: story_page(ARTICLE, f"{body}<p>{story(1).paragraphs[0]}</p>")}

    assert len(newsloom.fetch_article(server.url + ARTICLE.path).images) == 4
    [picture] = newsloom.fetch_article(server.url + ARTICLE.path, pictures="saved").images
    assert (picture.url, picture.width, picture.height, picture.lead) == (f"{server.url}/d.png", 600, 400, True)
    assert Path(picture.file).read_bytes() == files["/d.png"]


@needs_browser
def test_shells_are_rendered_lists_too_and_the_site_remembered(proxy):
    stories = [story(number) for number in range(4)]
    proxy.pages = {"/": shell("News", "/api/list"), "/api/list": list_markup("News", stories)}
    for number, each in enumerate(stories):
        body = "".join(f"<p>{text}</p>" for text in each.paragraphs).replace(
            "</p>", '</p><p><img src="/dot.png"></p>', 1
        )
        proxy.pages |= {each.path: shell("News", f"/api/{number}"), f"/api/{number}": story_markup(each, body)}
    proxy.pages["/dot.png"] = (200, {"Content-Type": "image/png"}, png(30, 30))

    found = list(newsloom.collect("http://courier.example/", "news.db", delay=0))

    assert {article.body for article in found} == {"\n\n".join(each.paragraphs) for each in stories}
    assert not any(article.images for article in found)
    with Store("news.db") as store:
        assert store.sites.get("courier.example").rendered


def test_without_the_extra_only_a_shell_fails_and_says_what_to_install(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    server.pages = {"/shell": shell("News", "/api"), "/plain": story_page(ARTICLE, head="<script>count()</script>")}

    assert newsloom.fetch_article(f"{server.url}/plain").body == WHOLE
    with pytest.raises(newsloom.MissingExtraError, match=r"\[render\]"):
        newsloom.fetch_article(f"{server.url}/shell")
