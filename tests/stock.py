"""Stories put straight into a store."""

from datetime import UTC, datetime, timedelta
from html import escape

from newsroom import NEWEST

from newsloom.records import Article, Block, BlockKind, Kind, Picture
from newsloom.store import Store
from newsloom.store.adding import FetchedArticle
from newsloom.store.url_records import Document, NamedBy, UrlKind, UrlRecord
from newsloom.urls import url_key

FETCHED_AT = datetime(2023, 1, 1, tzinfo=UTC)
HOSTILE = "=cmd|' /C calc'!A0 <script>window.hacked=1</script><img src=x onerror=\"window.hacked=1\"> ]]> {{7*7}} \x0b"


def article(number, title, body, site="courier.example", **fields):
    told = {"published": str(NEWEST - timedelta(number % 3000)), "language": "en", "fetched_at": FETCHED_AT} | fields
    blocks = tuple(Block(BlockKind.PARAGRAPH, text) for text in body.split("\n\n"))
    return Article(f"http://{site}/{number}", title=title, site=site, blocks=blocks, kind=Kind.NEWS, **told)


def hostile(number=90):
    """Every field holds markup, quotes and a formula."""
    story = article(number, HOSTILE, HOSTILE, authors=(HOSTILE,), source=HOSTILE, section=HOSTILE)
    picture = Picture("http://courier.example/'\"onerror=window.hacked=1//", HOSTILE, HOSTILE)
    return story.with_blocks([*story.blocks, Block(BlockKind.PICTURE, picture=picture), Block(BlockKind.CODE, HOSTILE)])


def fetched(each):
    html = f"<title>{escape(each.title)}</title><h1>{escape(each.title)}</h1><p>{escape(each.body)}".encode()
    record = UrlRecord(url_key(each.url), each.url, each.site, each.site, UrlKind.ARTICLE, NamedBy.LIST, day=each.day)
    return FetchedArticle(record, each, [Document(each.url, "text/html", each.fetched_at, html)])


def put(db, articles):
    with Store(db, create=True) as store:
        for each in articles:
            store.add_article(*fetched(each))
