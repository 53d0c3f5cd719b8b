"""Whole archives: which lists are followed, which are only sampled, and what users can steer."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from newsroom import NEWEST, frame, list_page, story, story_markup, story_page, text_page

import newsloom
from newsloom import clock
from newsloom.api.collection import collect_sites
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.store import Store
from newsloom.urls.filters import UrlFilter
from newsloom.urls.lists import PageUrls, is_list_url

HOME = "http://courier.example"
DB = "news.db"
FEED_LINK = '<link rel="alternate" type="application/rss+xml" href="/f">'


def collect(url=HOME, db=DB, **options):
    return {article.url.removeprefix(HOME) for article in newsloom.collect(url, db, delay=0, **options)}


def paths(stories):
    return {each.path for each in stories}


def dated(number):
    day = NEWEST - timedelta(number)
    return story(number, path=f"/{day:%Y/%m/%d}/the-news-of-the-day-{number}/")


def publish(proxy, stories):
    proxy.pages |= {each.path: story_page(each) for each in stories}


def publish_list(proxy, first, stories, sections=(), later="{first}page/{number}/", size=3):
    """A list over as many pages as it needs."""
    starts = range(0, len(stories), size)
    urls = [first, *(later.format(first=first, number=start // size + 1, offset=start) for start in starts[1:]), None]
    for place, start in enumerate(starts):
        proxy.pages[urls[place]] = list_page("News", stories[start : start + size], urls[place + 1], sections=sections)


def requested(proxy, prefix):
    return sum(path.startswith(prefix) for path in proxy.paths)


def test_lists_that_repeat_the_main_one_are_sampled_named_and_read_on_request(proxy, command):
    stories = [story(number) for number in range(60)]
    tags = [f"tag/topic-{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    publish(proxy, stories)
    publish_list(proxy, "/", stories, sections=tags)
    for tag in tags:
        publish_list(proxy, f"/{tag}/", stories[:12])
    summary = CrawlSummary(HOME + "/")
    collect_sites([summary], DB, CrawlOptions(0))

    assert summary.new == len(stories)
    assert 0 < requested(proxy, "/tag/") < len(tags)
    assert f"{HOME}/tag/topic-z/" in summary.unfinished_lists
    assert f"unfinished list: {HOME}/tag/topic-z/" in command("coverage", HOME, "--db", DB).stderr

    orphan = story(70)
    publish(proxy, [orphan])
    publish_list(proxy, "/tag/topic-z/", [*stories[:11], orphan])
    command("retry", "--lists", HOME, "--db", DB, "--delay", "0")
    with Store(DB) as store:
        assert orphan.title in {article.title for article in store.articles()}
        assert store.pages.unfinished_lists("courier.example") == []


def test_a_kind_of_list_that_yields_is_followed_to_its_end(proxy):
    stories = [story(number) for number in range(40)]
    tags = [f"tag/topic-{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    publish(proxy, stories)
    publish_list(proxy, "/", stories[:12], sections=tags)
    orphans = stories[12::5]
    for place, tag in enumerate(tags):
        has_orphan = place % 5 == 0
        publish_list(proxy, f"/{tag}/", [*stories[:2], orphans[place // 5] if has_orphan else stories[2]])

    assert collect() == paths(stories[:12] + orphans)


@pytest.mark.parametrize("later", ["{first}page/{number}/", "{first}?start={offset}"])
def test_sections_are_searched_for_what_lies_behind_the_end_of_the_main_list(proxy, later):
    stories = [story(number) for number in range(150)]
    publish(proxy, stories)
    publish_list(proxy, "/", stories[:120], sections=("local", "business"), size=10)
    publish_list(proxy, "/local/", stories[::2], later=later)
    publish_list(proxy, "/business/", stories[1::2], later=later)

    assert collect() == paths(stories)


@pytest.mark.parametrize("make", [dated, story], ids=["dates in URLs", "no dates in URLs"])
def test_a_period_deep_in_an_archive_is_found_without_reading_the_pages_before(proxy, make):
    stories = [make(number) for number in range(240)]
    publish(proxy, stories)
    publish_list(proxy, "/", stories)

    assert collect(since=stories[200].day, until=stories[190].day) == paths(stories[190:201])
    assert requested(proxy, "/page/") < 25
    assert collect(since=stories[130].day, until=stories[125].day) == paths(stories[125:131])


def test_a_run_without_a_period_reads_the_pages_that_an_earlier_one_jumped_over(proxy):
    stories = [dated(number) for number in range(75)]
    publish(proxy, stories)
    publish_list(proxy, "/", stories)

    assert collect(since=stories[60].day, until=stories[55].day) | collect() == paths(stories)


def test_a_story_that_only_another_story_links_to_is_found(proxy):
    *listed, unlisted = stories = [story(number) for number in range(6)]
    publish(proxy, stories)
    publish_list(proxy, "/", listed, size=5)
    proxy.pages[listed[0].path] = story_page(listed[0], after=f'<a href="{unlisted.path}">Earlier</a>')

    assert collect() == paths(stories)
    assert "/privacy" not in proxy.paths


def test_a_sitemaps_tag_pages_come_last_and_are_never_stories(proxy):
    stories = [story(number) for number in range(8)]
    tags = [f"/tags/topic{number}/" for number in range(40)]
    publish(proxy, stories)
    entry = story_markup(stories[0]).replace("<h1>", f'<h1><a href="{stories[0].path}">').replace("</h1>", "</a></h1>")
    proxy.pages |= dict.fromkeys(tags, frame("Topic", entry.replace(stories[0].paragraphs[0], "A teaser.")))
    entries = [(tag, NEWEST + timedelta(1)) for tag in tags] + [(each.path, each.day) for each in stories]
    proxy.pages["/map.xml"] = sitemap(entries)

    assert collect(f"{HOME}/map.xml") == paths(stories)
    assert set(proxy.paths[2:10]) == paths(stories)
    assert requested(proxy, "/tags/") < 25


def test_stories_are_fetched_as_the_main_list_names_them_though_a_sitemap_did_so_first(proxy):
    stories = [story(number) for number in range(30)]
    publish(proxy, stories)
    publish_list(proxy, "/", stories)
    proxy.pages["/sitemap.xml"] = sitemap((each.path, each.day) for each in stories)

    assert collect(limit=9) == paths(stories[:9])
    assert requested(proxy, "/page/") <= 3


def sitemap(entries):
    urls = "".join(f"<url><loc>{HOME}{path}</loc><lastmod>{changed}</lastmod></url>" for path, changed in entries)
    return f"<urlset>{urls}</urlset>"


def test_a_new_date_in_a_sitemap_brings_a_recheck_unless_all_entries_are_restamped(proxy, db):
    stories = [story(number) for number in range(30, 38)]
    publish(proxy, stories)
    proxy.pages["/map.xml"] = sitemap((each.path, each.day) for each in stories)
    collect(f"{HOME}/map.xml", db)
    corrected = replace(stories[0], paragraphs=(*stories[0].paragraphs, "The vote was on Monday, not on Sunday."))
    publish(proxy, [corrected])

    def collect_after_change_of(changed):
        now = clock.now().isoformat()
        proxy.pages["/map.xml"] = sitemap((each.path, now if each in changed else each.day) for each in stories)
        proxy.requests.clear()
        collect(f"{HOME}/map.xml", db)
        return set(proxy.paths) & paths(stories)

    assert collect_after_change_of(stories) == set()
    assert collect_after_change_of(stories[:1]) == {corrected.path}
    with Store(db) as store:
        assert sum(article.body.endswith("not on Sunday.") for article in store.articles()) == 1


def test_a_feeds_time_fills_in_where_the_page_has_none(proxy, db):
    stories = [story(number) for number in range(3)]
    publish(proxy, stories)
    proxy.pages[stories[0].path] = text_page(stories[0].title, stories[0].paragraphs)
    items = (
        f"<item><link>{HOME}{s.path}</link><pubDate>Mon, 01 Jul 2024 08:15:00 +0800</pubDate></item>" for s in stories
    )
    proxy.pages["/f"] = f"<rss><channel>{''.join(items)}</channel></rss>"

    found = {article.title: article for article in newsloom.collect(f"{HOME}/f", db, delay=0)}
    assert found[stories[0].title].published == "2024-07-01T08:15:00+08:00"
    assert found[stories[0].title].evidence["published"].supplier == "feed"
    assert found[stories[1].title].day == stories[1].day


def test_patterns_keep_stories_out_until_they_are_lifted(proxy, db, command):
    local = [story(number) for number in range(4)]
    business = [story(number, "business") for number in range(4, 8)]
    publish(proxy, local + business)
    publish_list(proxy, "/", [local[0], business[0], local[1]], sections=("local", "business"))
    publish_list(proxy, "/local/", local)
    publish_list(proxy, "/business/", business)

    assert collect(db=db, include="/LOCAL/*.html", exclude=[local[0].path]) == paths(local[1:])
    assert not set(proxy.paths) & paths([local[0], *business])
    rows = map(json.loads, command("pages", "--db", db, "--state", "excluded").stdout.splitlines())
    assert {row["url"].removeprefix(HOME) for row in rows} == paths([local[0], *business])

    proxy.requests.clear()
    assert collect(db=db, exclude="https://courier.example/business/") == {local[0].path}
    assert requested(proxy, "/business") == 0
    assert collect(db=db) == paths(business)


def test_a_watched_site_keeps_its_patterns(proxy, command):
    stories = [story(0), story(1, "business"), story(2)]
    publish(proxy, stories)
    publish_list(proxy, "/", stories)
    command("sites", "add", HOME, "--db", DB, "--delay", "0", "--exclude", "/business/", "--render", "never")
    command("worker", "--once", "--db", DB)

    with Store(DB) as store:
        assert {article.url.removeprefix(HOME) for article in store.articles()} == paths(stories[::2])


@pytest.mark.parametrize("pattern", [r"/\d{4}/", "^/sport", "/news/.*", "sport|culture"])
def test_a_regular_expression_is_refused_since_it_would_match_nothing(pattern):
    with pytest.raises(newsloom.InputError, match="regular expression"):
        UrlFilter.typed([pattern], [])


def test_what_the_spelling_of_a_url_says():
    lists = ["/tag/sea-wall/", "/2015/02/", "/author/nell", "/category/local-news/", "/local/page/3/", "/?tag=x"]
    articles = ["/2015/02/sea-wall/", "/category/the-sea-wall-is-to-reopen", "/tag/48210.html", "/archives/48210"]

    assert [path for path in lists + articles if is_list_url(HOME + path)] == lists
    assert PageUrls.following("/2010/?from=20", "/2010/?from=30").at(5) == "/2010/?from=70"
    assert PageUrls.following("/index_9.html", "/index_8.html").at(10) is None
    assert PageUrls.following("/?after=5&id=7", "/?after=6&id=9") is None


def test_retry_takes_a_cookie_past_a_consent_wall(proxy, command):
    stories = [story(number) for number in range(3)]
    publish(proxy, stories)
    publish_list(proxy, "/", stories)
    walled = stories[0]
    proxy.pages[walled.path] = lambda: story_page(walled) if proxy.requests[-1].headers["Cookie"] else (403, {}, "")
    list(newsloom.collect(HOME, DB, delay=0))

    assert "1 new" in command("retry", HOME, "--db", DB, "--delay", "0", "--cookie", "consent=yes").stderr
