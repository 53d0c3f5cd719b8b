import json
from datetime import date

import pytest

from newsloom import InputError
from newsloom.crawl.feeds import Item, read_listing

URL = "http://courier.example/news/1?a=1&b=2"
ESCAPED = URL.replace("&", "&amp;")
DAY = date(2024, 5, 2)
ATOM = "http://www.w3.org/2005/Atom"
JSON_FEED = "https://jsonfeed.org/version/1.1"


def rss(item, prologue=""):
    return f'{prologue}<rss version="2.0"><channel><item>{item}</item></channel></rss>'


def read(text):
    listing = read_listing(text.encode(), "http://courier.example/feed", None)
    return listing and [(each.url, each.published or each.changed) for each in listing.articles]


@pytest.mark.parametrize(
    "text",
    [
        rss(f"<link><![CDATA[ {URL} ]]></link><pubDate><![CDATA[2024-05-02 10:00:00]]></pubDate>"),
        rss(f"<title/><link>{ESCAPED}</link><pubDate>Thu, 02 May 2024 01:00:00 +0800</pubDate>"),
        rss(f"<title>&#55357;&#xDE00;</title><link>{ESCAPED}</link><pubDate>2024-05-02</pubDate>"),
        rss(f"<guid>{ESCAPED}</guid><pubDate>Thu, 02 May 24 10:00 EST</pubDate>"),
        rss(f"<title>Salt & sand&nbsp;</title><link>{URL}</link><dc:date>2024-05-02</dc:date>"),
        rss(f"<description><![CDATA[<p><script>]]></description><link>{ESCAPED}</link><pubDate>2024-05-02</pubDate>"),
        rss(f"<link>{ESCAPED}</link><pubDate>2024-05-02</pubDate>", '<!DOCTYPE rss [<!ENTITY a "b">]>'),
        f"<rdf:RDF><channel/><item><link>{ESCAPED}</link><dc:date>2024-05-02T10:00+08:00</dc:date></item></rdf:RDF>",
        f'<feed xmlns="{ATOM}" xml:base="/news/"><entry><link rel="edit" href="e"/><link href="1?a=1&amp;b=2"/>'
        "<updated>2024-05-02T10:00:00Z</updated></entry></feed>",
        f'<br />\n<b>Warning</b>: Undefined key in <b>feed.php</b><br />\n<?xml version="1.0"?><!-- <rss> -->'
        f"<urlset><url><loc>{ESCAPED}</loc><lastmod>2024-05-02</lastmod></url></urlset>",
        rss(f"<link>{ESCAPED}</link><pubDate>2024-05-02</pubDate>", "<b>Notice</b>: Undefined key<br />"),
        f"<urlset><script/><!-- <url><loc>/old</loc></url> --><url><lastmod>2 May 2024</lastmod><loc>{URL}</loc></url>",
        f"<urlset><url><loc><![CDATA[{URL}]]></loc><news:publication_date>2024-05-02</news:publication_date></url>",
        json.dumps({"version": JSON_FEED, "items": [7, {"id": "8"}, {"url": URL, "date_published": "2024-05-02"}]}),
        json.dumps({"items": [{"id": URL, "date_modified": "2024-05-02T01:00:00+08:00"}], "version": JSON_FEED}),
        f"<s:urlset><s:url><s:loc>{ESCAPED}</s:loc><s:lastmod>2024-05-02</s:lastmod></s:url></s:urlset>",
        "<urlset><url><video:description><![CDATA[<p>[a]<script>]]></video:description><image:loc>/a.jpg</image:loc>"
        f"<loc>\n {ESCAPED}\n</loc><lastmod>2024-05-02T10:00+08:00</lastmod></url></urlset>",
    ],
)
def test_the_forms_that_the_formats_allow_and_that_sites_write(text):
    assert read(text) == [(URL, DAY)]


def test_a_sitemap_may_be_plain_text():
    assert read(f"\ufeff{URL}\r\n{URL}0\r\n") == [(URL, None), (f"{URL}0", None)]


@pytest.mark.parametrize("text", ["", f"{URL} has moved", "<!DOCTYPE html><p>rss", "<html><rss>", "<feed-box>", "{}"])
def test_other_texts_are_no_listing(text):
    assert read(text) is None


def test_a_feed_that_cannot_be_read_says_so():
    with pytest.raises(InputError, match="feed is damaged"):
        read(rss("<title>&#99999999999;</title>"))


def items(text):
    return list(read_listing(text.encode(), "http://courier.example/feed", None).articles)


@pytest.mark.parametrize("form", ["<urlset><url><loc>{}</loc></url></urlset>", rss("<link>{}</link>")])
def test_a_bare_ampersand_starts_no_entity(form):
    url = f"{URL}&section=5&copy=1&reg"
    assert items(form.format(url)) == [Item(url)]


@pytest.mark.parametrize(
    ("dates", "published"),
    [
        ("<pubDate>Thu, 01 Jan 1970 00:00:00 +0000</pubDate>", None),
        ("<pubDate>Wed, 31 Dec 1969 19:00:00 -0500</pubDate>", None),
        ("<dc:date>2024-05-02T10:00:00Z</dc:date>", DAY),
        ("<pubDate>2024-05-02</pubDate><dc:date>2024-06-01</dc:date>", DAY),
    ],
)
def test_which_dates_are_those_of_publication(dates, published):
    assert items(rss(f"<link>{ESCAPED}</link>{dates}")) == [Item(URL, published)]


def test_a_sitemap_can_be_read_twice():
    listing = read_listing(f"<urlset><url><loc>{URL}</loc></url></urlset>".encode(), URL, None)
    assert list(listing.articles) == list(listing.articles) == [Item(URL)]


def test_a_sitemap_index_names_sitemaps():
    text = "<sitemapindex><sitemap><loc>/a.xml</loc><lastmod>2024-05-02</lastmod></sitemap></sitemapindex>"
    assert read_listing(text.encode(), URL, None).sitemaps == (Item("http://courier.example/a.xml", changed=DAY),)
