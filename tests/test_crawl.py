import gzip
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from newsroom import JOB, frame, list_markup, list_page, paged_story, story, story_page, text_page, whole_site

import newsloom
from newsloom.maintenance import review
from newsloom.maintenance.coverage import coverage
from newsloom.models import Models
from newsloom.store import Store
from newsloom.store.url_records import State
from newsloom.urls import url_key

HOME = "http://courier.example"
DB = None


@pytest.fixture(autouse=True)
def on_each_database(db, monkeypatch):
    monkeypatch.setitem(globals(), "DB", db)


def collect(url=HOME, **options):
    return list(newsloom.collect(url, DB, **{"delay": 0} | options))


def titles(stories):
    return sorted(each.title for each in stories)


def publish(proxy, stories, **home):
    proxy.pages |= {each.path: story_page(each) for each in stories} | {"/": list_page("Latest news", stories, **home)}


@pytest.fixture
def stories(proxy):
    proxy.pages, stories = whole_site()
    return stories


def test_collects_every_story_once_through_sections_and_their_pages(proxy, stories):
    found = collect()

    assert titles(found) == titles(stories)
    assert len(proxy.paths) == len(set(proxy.paths))
    with Store(DB) as store:
        assert [article.to_dict() for article in store.articles()] == [article.to_dict() for article in found]
        assert store.pages.documents(url_key(HOME + stories[0].path))[0].html == proxy.pages[stories[0].path].encode()


def test_a_second_run_fetches_lists_again_but_no_stored_story(proxy, stories):
    collect()
    fresh = story(40, "business")
    proxy.pages |= {fresh.path: story_page(fresh), "/business/": list_page("Business", [fresh, *stories[-5:]])}
    proxy.requests.clear()

    assert titles(collect()) == [fresh.title]
    assert {"/", "/local/", "/business/"} <= set(proxy.paths)
    assert not {each.path for each in stories} & set(proxy.paths)


def test_limit_takes_the_newest_and_the_next_run_goes_on(stories):
    first = collect(limit=4)

    assert titles(first) == titles(sorted(stories, key=lambda each: each.day)[-4:])
    assert titles(first + collect()) == titles(stories)


def test_a_stopped_run_does_not_lose_stories_that_moved_to_a_later_page(proxy, stories):
    collect()
    fresh = [story(number) for number in range(70, 78)]
    proxy.pages |= {each.path: story_page(each) for each in fresh}
    proxy.pages["/local/"] = list_page("Local", fresh[:5], "/local/page/2/")
    proxy.pages["/local/page/2/"] = list_page("Local", fresh[5:] + stories[:2], "/local/page/3/")

    assert titles(collect(limit=1) + collect()) == titles(fresh)


def test_leaving_the_loop_stops_the_crawl_and_loses_nothing(stories):
    for _ in newsloom.collect(HOME, DB, delay=0):
        break
    with Store(DB) as store:
        assert 1 <= store.count_articles("courier.example") <= 4
    collect()
    with Store(DB) as store:
        assert titles(store.articles()) == titles(stories)


def test_since_stops_paging_and_a_later_run_reaches_further(proxy, stories):
    recent = collect(since="2024-06-23", until="2024-06-28")

    assert sorted(article.day.day for article in recent) == list(range(23, 29))
    assert "/local/page/3/" not in proxy.paths
    assert titles(recent + collect()) == titles(stories)


def test_a_section_as_the_start_keeps_the_crawl_in_it(proxy, stories):
    assert titles(collect(f"{HOME}/local/")) == titles(stories[:15])
    assert not [path for path in proxy.paths if path.startswith("/business")]


def test_obeys_robots_txt_and_stays_on_the_site(proxy, stories):
    proxy.pages["/robots.txt"] = "User-agent: *\nDisallow: /business/"
    proxy.pages[stories[2].path] = (301, {"Location": "http://other.example/story.html"}, "")

    assert titles(collect()) == titles(stories[:2] + stories[3:15])
    assert not [each for each in proxy.requests if "/business" in each.target or "other.example" in each.target]


def test_waits_between_requests_to_a_host(proxy):
    publish(proxy, [story(number) for number in range(3)])
    collect(delay=0.05)
    assert min(after.time - before.time for before, after in pairwise(proxy.requests)) >= 0.05


@pytest.mark.parametrize(("start", "followed"), [("www", True), ("news", False)])
def test_sections_on_other_subdomains_only_from_the_main_domain(proxy, start, followed):
    listed = [story(number) for number in range(3)]
    listed.append(story(3, path=f"http://sport.courier.example{story(3).path}"))
    publish(proxy, listed)
    proxy.pages["/"] = proxy.pages["/"].replace('"/business/"', '"http://business.courier.example/business/"')

    assert titles(collect(f"http://{start}.courier.example/")) == titles(listed)
    assert ("/business/" in proxy.paths) == followed


def test_other_pages_are_dropped_with_the_reason_and_can_be_restored(proxy):
    listed = [story(number) for number in range(7)]
    publish(proxy, listed)
    proxy.pages |= {listed[0].path: text_page("Sales manager", JOB), listed[1].path: b"%PDF-1.4", listed[2].path: None}

    assert titles(collect()) == titles(listed[3:])
    with Store(DB) as store:
        reasons = {entry.url.removeprefix(HOME): str(entry.reason) for entry in store.pages.all(state=State.DROPPED)}
        assert reasons == {listed[0].path: "a job advert", listed[1].path: "this is a PDF file, not an HTML page"}
        assert [page.kind for page in review.dropped_articles(store, None, Models())] == ["recruitment"]

        days = coverage(store.pages.all(site="courier.example"))
        assert [(day.named, day.stored) for day in days] == [(1, 1)] * 4 + [(3, 0)]
        assert days[-1].to_dict()["gaps"]["gone: courier.example answered 404 Not Found"] == 1

        review.restore(store, HOME + listed[0].path, Models())
        assert "Sales manager" in titles(store.articles())


def test_a_site_without_any_story_says_why(proxy, stories):
    proxy.pages |= {each.path: (403, {}, "") for each in stories}
    with pytest.raises(newsloom.CollectError, match="403 Forbidden"):
        collect()


def test_an_incomplete_story_is_completed_by_a_later_run(proxy):
    listed = [story(number) for number in range(3)]
    publish(proxy, listed)
    pages = paged_story(listed[0])
    proxy.pages |= dict(list(pages.items())[:2])
    assert [article.title for article in collect() if article.incomplete] == [listed[0].title]

    proxy.pages |= pages
    assert collect() == []
    with Store(DB) as store:
        [whole] = [article for article in store.articles() if article.title == listed[0].title]
        assert (whole.incomplete, whole.body) == (False, "\n\n".join(listed[0].paragraphs))


def test_one_story_is_one_record(proxy):
    one, paged, other = story(0), story(1), story(2)
    copies = [
        f"{one.path}?utm_source=home",
        f"http://m.courier.example{one.path}",
        "/local/moved-to-a-new-place-77.html",
    ]
    second_page = replace(paged, path=paged.path.replace(".html", "_2.html"))
    publish(proxy, [one, *(replace(one, path=path) for path in copies), second_page, paged, other])
    proxy.pages |= paged_story(paged)

    assert titles(collect()) == titles([one, paged, other])


def test_a_canonical_link_merges_only_what_is_the_same(proxy):
    listed = [story(number) for number in range(4)]
    renamed = replace(listed[3], path="/local/first-take-on-the-story-5.html", title="A first take on the story")
    publish(proxy, [*listed, renamed])
    for each, canonical in zip([*listed, renamed], ["/", "/", "/local/", listed[3].path, listed[3].path], strict=True):
        proxy.pages[each.path] = story_page(each, head=f'<link rel="canonical" href="{canonical}">')

    assert sorted(article.day for article in collect()) == sorted(each.day for each in listed)


def test_a_wire_story_on_two_sites_is_kept_twice_and_linked(proxy):
    publish(proxy, [story(0), story(1), story(2)])
    collect()
    wire = replace(
        story(0), title="Another headline for it", paragraphs=(*story(0).paragraphs, "The work starts in May.")
    )
    publish(proxy, [wire, story(11), story(12)])

    links = {article.title: article.near_duplicate_of for article in collect("http://ledger.example")}
    assert links == {wire.title: HOME + story(0).path, story(11).title: None, story(12).title: None}


def rss(stories):
    items = (
        f"<item><link>{HOME}{s.path}</link><pubDate>{s.day:%a, %d %b %Y} 09:30:00 +0100</pubDate></item>"
        for s in stories
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>'


def atom(stories):
    entries = (f'<entry><link href="{s.path}"/><updated>{s.day}T09:30:00Z</updated></entry>' for s in stories)
    return f'\ufeff<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{"".join(entries)}</feed>'


def sitemap(stories):
    news = "<news:news><news:publication_date>{}</news:publication_date></news:news>"
    urls = (f"<url><loc><![CDATA[{HOME}{s.path}]]></loc>{news.format(s.day)}</url>" for s in stories)
    return gzip.compress(f'<?xml version="1.0"?><!-- made nightly --><urlset>{"".join(urls)}</urlset>'.encode())


@pytest.mark.parametrize("listing", [rss, atom, sitemap])
def test_a_feed_or_sitemap_as_the_start_gives_the_newest_first(proxy, listing):
    listed = [story(number) for number in (9, 0, 5, 1)]
    publish(proxy, listed)
    proxy.pages["/listing"] = listing(listed)

    assert titles(collect(f"{HOME}/listing", limit=2)) == titles([story(0), story(1)])


def test_feeds_and_sitemaps_are_found_and_their_dates_save_requests(proxy):
    unlisted = [story(number) for number in (3, 4, 5, 50)]
    publish(proxy, unlisted)
    publish(
        proxy,
        [story(number) for number in range(3)],
        head='<link rel="alternate" type="application/rss+xml" href="/f">',
    )
    proxy.pages |= {
        "/f": rss(unlisted[:1]),
        "/robots.txt": f"Sitemap: {HOME}/maps.xml",
        "/maps.xml": f"<sitemapindex><sitemap><loc>{HOME}/map.xml.gz</loc></sitemap></sitemapindex>",
        "/map.xml.gz": sitemap(unlisted[1:]),
    }

    assert titles(collect(since="2024-06-01")) == titles(map(story, range(6)))
    assert story(50).path not in proxy.paths


@pytest.mark.parametrize("start", ["/", "/f"], ids=["listed first", "only in the feed"])
def test_a_feeds_date_speaks_for_a_page_that_has_none(proxy, start):
    notice, job, *others = listed = [story(number) for number in range(6)]
    publish(proxy, listed, head='<link rel="alternate" type="application/rss+xml" href="/f">')
    text = ["New in 2.4: a faster importer.", "You can download it here."]
    proxy.pages |= {"/f": rss(listed), notice.path: text_page(notice.title, text)}
    proxy.pages[job.path] = text_page("Sales manager", JOB)

    assert newsloom.extract(proxy.pages[notice.path], HOME + notice.path).kind != "news"
    assert titles(collect(HOME + start)) == titles([notice, *others])


def test_a_shape_that_never_is_news_is_given_up(proxy):
    jobs = [story(number, path=f"/vacancy/sales-manager-wanted-{7000 + number}.html") for number in range(100, 160)]
    publish(proxy, [story(0), story(1), *jobs])
    proxy.pages |= {each.path: text_page("Sales manager", JOB) for each in jobs}

    assert titles(collect()) == titles([story(0), story(1)])
    assert sum(path.startswith("/vacancy") for path in proxy.paths) < 25


@pytest.mark.parametrize(
    "trap",
    [
        lambda path, n: (f"/calendar/?month={n + 1}", []),
        lambda path, n: (None, [f"{path.strip('/')}/local"]),
        lambda path, n: (None, [f"tag/topic{n * 5 + step}" for step in range(1, 6)]),
        lambda path, n: (f"/local/?PHPSESSID={n + 1:032d}", []),
    ],
    ids=["calendar", "growing path", "endless tags", "session ids"],
)
def test_traps_end(proxy, trap):
    listed = [story(number) for number in range(4)]
    publish(proxy, listed)

    def endless(path):
        next_page, sections = trap(path, int(([0, *re.findall(r"\d+", path)])[-1]))
        return len(proxy.requests) < 300 and frame("Local", list_markup("Local", listed, next_page), sections=sections)

    proxy.fallback = endless

    assert titles(collect()) == titles(listed)
    assert len(proxy.requests) < 50
