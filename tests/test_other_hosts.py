"""Feeds and sitemaps that lie elsewhere than their articles."""

import pytest
from newsroom import frame, story, story_page

import newsloom
from newsloom.store import Store

HOME = "http://courier.example"
STORIES = [story(number) for number in range(4)]
URLS = [HOME + each.path for each in STORIES]


def feed(items):
    namespace = 'xmlns:feedburner="http://rssnamespace.org/feedburner/ext/1.0"'
    return (
        f'<rss version="2.0" {namespace}><channel>{"".join(f"<item>{item}</item>" for item in items)}</channel></rss>'
    )


def collected(url, **options):
    return {article.url for article in newsloom.collect(url, "news.db", delay=0, **options)}


@pytest.fixture
def site(proxy):
    proxy.pages = {each.path: story_page(each) for each in STORIES} | {"/": frame("Welcome", "<p>Welcome.</p>")}
    return proxy


@pytest.mark.parametrize(
    "link",
    [
        'rel="alternate" type="application/rdf+xml"',
        'REL="Alternate" TYPE="Application/RSS+XML"',
        'rel="alternate feed" type="application/atom+xml; charset=utf-8"',
        'rel="alternate" type="application/feed+json"',
    ],
)
def test_a_feed_on_another_host_gets_none_of_the_sites_headers(site, link):
    site.pages["/"] = frame("Welcome", "<p>Welcome.</p>", f'<link {link} href="http://burner.example/courier">')
    items = [f"<link>http://burner.example/r/1</link><feedburner:origLink>{url}</feedburner:origLink>" for url in URLS]
    site.pages["/courier"] = feed([*items, f"<link>http://ledger.example{story(9).path}</link>"])

    assert collected(HOME, headers={"X-Key": "k"}) == set(URLS)
    assert {(each.host, each.headers["X-Key"]) for each in site.requests} == {
        ("courier.example", "k"),
        ("burner.example", None),
    }


def test_sitemaps_on_other_hosts_are_read_unless_they_are_private(site):
    site.pages |= {
        f"{HOME}/robots.txt": f"Sitemap: http://files.example/index.xml\nSitemap: {site.url}/private.xml",
        "/index.xml": "<sitemapindex><sitemap><loc>http://cdn.example/1.xml</loc></sitemap></sitemapindex>",
        "/1.xml": f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in URLS)}</urlset>",
    }
    assert collected(HOME) == set(URLS)
    assert "/private.xml" not in site.paths


def test_a_given_feed_has_the_stories_of_every_site_that_it_names(site):
    urls = [*URLS[:3], f"http://ledger.example{STORIES[3].path}"]
    site.pages["/all.xml"] = feed(f"<link>{url}</link>" for url in urls)

    assert collected(f"{HOME}/all.xml") == set(urls)
    assert collected(f"{HOME}/all.xml") == set()
    with Store("news.db") as store:
        assert (store.count_articles("courier.example"), store.count_articles("ledger.example")) == (3, 1)
