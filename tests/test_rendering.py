"""When a page goes through Chromium, and what comes of it."""

import sys
from itertools import pairwise
from json import dumps

import pytest
from loopback import needs_browser
from newsroom import frame, list_markup, list_page, shell, story, story_markup, story_page

import newsloom
from newsloom.api.collection import collect_sites
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.defaults import Render
from newsloom.fetch import browser
from newsloom.reasons import Reason
from newsloom.store import Store

HOME = "http://courier.example"
STORIES = [story(number) for number in range(12)]
FIRST = STORIES[0]
WHOLE = "\n\n".join(FIRST.paragraphs)
COUNTER = "<script>var visits = 1</script>"
LOAD_MORE = """let batch = 0;
    async function more() {
        const answer = await fetch(`/batch/${++batch}`);
        if (answer.ok) document.querySelector(".story-list").%s(await answer.text());
    }
    Element.prototype.add = function (html) { this.insertAdjacentHTML("beforeend", html) };
    Element.prototype.swap = function (html) { this.innerHTML = html };"""
BUTTON = f'<button onclick="more()">Load more »</button><script>{LOAD_MORE % "add"}</script>'
LISTS = {
    "button": BUTTON,
    "link in Chinese, that replaces the entries": f'<a href="javascript:;" id="m"><span>加载更多</span></a>'
    f"<script>{LOAD_MORE % 'swap'}; m.onclick = more</script>",
    "scroll": f'<div id="end"></div><div style="height: 2000px"></div><style>.teaser {{height: 500px}}</style>'
    f"<script>{LOAD_MORE % 'add'}; new IntersectionObserver(seen => seen[0].isIntersecting && more()).observe(end)"
    "</script>",
}


def collected(delay=0):
    return {article.title for article in newsloom.collect(HOME, "news.db", delay=delay)}


def unfinished_lists():
    with Store("news.db") as store:
        return [record.reason.reason for record in store.pages.unfinished_lists("courier.example")]


def titles(stories):
    return {each.title for each in stories}


def batches(server):
    return [request for request in server.requests if request.path.startswith("/batch/")]


@pytest.fixture
def site(proxy):
    proxy.pages = {each.path: story_page(each) for each in STORIES}
    proxy.pages |= {f"/batch/{number}": list_markup("", STORIES[4 * number : 4 * number + 4]) for number in (1, 2)}
    return proxy


@pytest.fixture
def rendered_urls(monkeypatch):
    urls = []
    render = browser.Renderer.render

    async def noting(self, response, *arguments):
        urls.append(response.url)
        return await render(self, response, *arguments)

    monkeypatch.setattr(browser.Renderer, "render", noting)
    return urls


@needs_browser
def test_a_home_page_and_a_section_with_a_full_frame_and_empty_boxes(site):
    notice = "".join(
        f"<p>Office {number} of the Courier is open on weekdays from nine to five.</p>" for number in range(15)
    )
    for path, stories in {"/": STORIES[:4], "/local/": STORIES[4:8]}.items():
        page = frame("News", f'<div class="news-box" id="b1"></div><script src="{path}fill.js"></script>')
        site.pages[path] = page.replace("</footer>", f"{notice}</footer>")
        site.pages[f"{path}fill.js"] = f"b1.innerHTML = {dumps(list_markup('News', stories))}"
    assert collected() == titles(STORIES[:8])


@needs_browser
@pytest.mark.parametrize("control", LISTS.values(), ids=LISTS)
def test_a_list_loads_more_at_the_sites_delay(site, control):
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4]) + control)

    assert collected(delay=0.1) == titles(STORIES)
    assert [request.path for request in batches(site)] == ["/batch/1", "/batch/2", "/batch/3"]
    assert min(after.time - before.time for before, after in pairwise(site.requests)) >= 0.1


@needs_browser
def test_loading_more_ends_at_the_limit_and_at_known_stories(site, monkeypatch, caplog):
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4]) + BUTTON)
    monkeypatch.setattr(browser, "MAX_LOAD_MORE", 1)
    assert collected() == titles(STORIES[:8])
    assert "still loading further entries" in caplog.text

    site.requests.clear()
    assert collected() == set()
    assert batches(site) == []
    assert unfinished_lists() == [Reason.LIST_CUT_OFF]


@needs_browser
def test_a_list_that_was_read_without_a_browser_is_unfinished_until_there_is_one(site, monkeypatch):
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4]) + BUTTON)
    with monkeypatch.context() as without_browser:
        without_browser.setitem(sys.modules, "playwright.async_api", None)
        collected()
    assert unfinished_lists() == [Reason.LIST_NOT_LOADED]

    assert collected() == titles(STORIES[4:])
    assert unfinished_lists() == []


@needs_browser
def test_a_list_that_was_read_with_rendering_off_is_loaded_by_a_later_run(site):
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4]) + BUTTON)
    site.has_etags = True
    collect_sites([CrawlSummary(f"{HOME}/")], "news.db", CrawlOptions(0, render=Render.NEVER, is_watched=True))
    assert unfinished_lists() == [Reason.LIST_NOT_LOADED]

    collect_sites([CrawlSummary(f"{HOME}/")], "news.db", CrawlOptions(0, is_watched=True))
    assert unfinished_lists() == []
    with Store("news.db") as store:
        assert titles(store.articles()) == titles(STORIES)


def test_without_a_browser_every_list_that_loads_more_is_unfinished(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    sections = ["local", "business", "sport", "culture", "world", "science", "health", "travel"]
    site.pages["/"] = list_page("News", STORIES[:4], sections=sections)
    site.pages |= {f"/{name}/": frame(name, list_markup(name, STORIES[4:8]) + BUTTON) for name in sections}
    collected()
    assert unfinished_lists() == [Reason.LIST_NOT_LOADED] * len(sections)


@needs_browser
def test_a_sites_rendered_pages_share_its_static_files(site):
    answers = {
        "/app.js": {},
        "/fresh.js": {"Cache-Control": "no-cache"},
        "/brief.js": {"Cache-Control": "max-age=0"},
        "/by-page.js": {"Vary": "Accept-Encoding, Referer"},
        "/data.php": {},
    }
    scripts = "".join(f'<script src="{path}"></script>' for path in answers)
    site.pages |= {path: (200, headers, "var loaded = 1") for path, headers in answers.items()}
    site.pages["/"] = list_page("News", STORIES[:4], head=scripts)
    site.pages |= {each.path: story_page(each).replace("</head>", f"{scripts}</head>") for each in STORIES[:4]}

    assert len(list(newsloom.collect(HOME, "news.db", delay=0, render="always", limit=1))) == 1
    assert [site.paths.count(path) for path in answers] == [1, 2, 2, 2, 2]


@needs_browser
def test_loading_more_obeys_robots_txt(site):
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4]) + BUTTON)
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /batch/"
    assert collected() == titles(STORIES[:4])
    assert batches(site) == []


def test_without_a_browser_a_list_keeps_what_it_shows(site, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4]) + BUTTON)
    assert collected() == titles(STORIES[:4])
    assert "[render]" in caplog.text


def test_a_list_with_a_pager_is_not_rendered(site, rendered_urls):
    site.pages["/"] = frame("News", list_markup("News", STORIES[:4], "/page/2/") + BUTTON)
    site.pages["/page/2/"] = list_page("News", STORIES[4:8], head=COUNTER)
    assert collected() == titles(STORIES[:8])
    assert rendered_urls == []


@needs_browser
def test_rendering_that_adds_nothing_is_given_up(site, rendered_urls):
    sections = ["local", "business", "sport", "culture", "world", "science", "health", "travel"]
    site.pages["/"] = list_page("News", STORIES[:4], sections=sections)
    site.pages |= {f"/{name}/": frame(name, '<div id="posts"></div>', COUNTER) for name in sections}

    assert collected(delay=0.001) == titles(STORIES[:4])
    assert {f"/{name}/" for name in sections} <= set(site.paths)
    assert 0 < len(rendered_urls) < len(sections)
    with Store("news.db") as store:
        assert not store.sites.get("courier.example").rendered


def in_shadow(markup):
    return frame(
        "News",
        "<news-story></news-story>"
        "<script>customElements.define('news-story', class extends HTMLElement { connectedCallback() {"
        f"this.attachShadow({{mode: 'closed'}}).innerHTML = {dumps(markup)} }} }})</script>",
    )


PAGES = {
    "a redirect with a condition": {
        "/a": "<script>if (/iPhone/.test(navigator.userAgent)) location = '/m'; else location = '/b'</script>",
        "/b": story_page(FIRST),
    },
    "a cookie that the server set": {
        "/a": (
            200,
            {"Set-Cookie": "token=a/b="},
            shell("News", "TOKEN").replace('"TOKEN"', '"/data?" + document.cookie'),
        ),
        "/data?token=a/b=": story_markup(FIRST),
    },
    "a shadow root": {"/a": in_shadow(story_markup(FIRST))},
}


@needs_browser
@pytest.mark.parametrize("pages", PAGES.values(), ids=PAGES)
def test_an_article_behind(proxy, pages):
    proxy.pages = pages
    assert newsloom.fetch_article(f"{HOME}/a").body == WHOLE


@needs_browser
def test_a_script_that_sets_a_cookie_and_reloads(proxy):
    challenge = "<script>document.cookie = 'passed=1'; location.reload()</script>"
    proxy.pages["/a"] = lambda: story_page(FIRST) if proxy.requests[-1].headers["Cookie"] == "passed=1" else challenge
    assert newsloom.fetch_article(f"{HOME}/a").body == WHOLE


@needs_browser
def test_a_scripts_redirect_obeys_robots_txt(proxy):
    proxy.pages = PAGES["a redirect with a condition"] | {"/robots.txt": "User-agent: *\nDisallow: /b"}
    with pytest.raises(newsloom.FetchError, match="forbids"):
        newsloom.fetch_article(f"{HOME}/a")


@needs_browser
def test_the_scripts_and_links_of_a_gbk_page(proxy):
    stories = [story(number, path=f"/show.asp?id={4000 + number}&class=新闻") for number in range(4)]
    page = frame("新闻", '<div id="app"></div><script src="/fill.js"></script>').replace("utf-8", "gb2312")
    script = f"app.innerHTML = {dumps(list_markup('新闻', stories), ensure_ascii=False)}"
    proxy.pages = {each.path.replace("新闻", "%D0%C2%CE%C5"): story_page(each) for each in stories}
    proxy.pages["/"] = page.encode("gbk", "xmlcharrefreplace")
    proxy.pages["/fill.js"] = (200, {"Content-Type": "text/javascript"}, script.encode("gbk"))
    assert collected() == titles(stories)


@needs_browser
def test_a_site_of_routes(proxy):
    stories = [story(number, path=f"#/news/{4000 + number}") for number in range(4)]
    views = {each.path: story_markup(each) for each in stories} | {"": list_markup("News", stories)}
    script = f"app.innerHTML = {dumps(views)}[location.hash]"
    proxy.pages["/"] = frame("News", f'<div id="app"></div><script>{script}</script>')

    found = {article.url: article.title for article in newsloom.collect(HOME, delay=0)}
    assert found == {f"{HOME}/{each.path}": each.title for each in stories}
