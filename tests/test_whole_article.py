"""Links, emphasis, embeds and the other blocks, from the page to the store and the exports."""

import csv
import io
import json
import random
from dataclasses import replace
from datetime import UTC, datetime
from html import escape

import feedparser
import pytest
import turbohtml
from markdown_it import MarkdownIt
from newsroom import frame, story, story_page
from stock import FETCHED_AT, article, put

import newsloom
from newsloom import Article, Block, Embed
from newsloom.exports import Format, exported
from newsloom.exports.markdown import write_folder
from newsloom.extraction.merge import merge
from newsloom.maintenance.reread import reread
from newsloom.models import Models
from newsloom.records import BlockKind, EmbedKind, LineRole
from newsloom.records.blocks import Span, as_html, as_markdown
from newsloom.store import Store
from newsloom.store.search.query import Query
from newsloom.store.url_records import Document, NamedBy, UrlKind, UrlRecord
from newsloom.urls import url_key

URL = "https://courier.example/local/harwick-footbridge-48210.html"
STORY = story(0)
P = [f"<p>{text}</p>" for text in STORY.paragraphs]
SENTENCE = "The engineer in charge, {}, said that the work had been finished on time and within its budget."


def read_with(markup, after=""):
    return newsloom.extract(story_page(STORY, "".join([*P[:2], markup, *P[2:]]), after), URL)


@pytest.mark.parametrize(
    ("markup", "html", "markdown"),
    [
        (
            '<a href="../staff#av">Ada Voss</a>',
            '<a href="https://courier.example/staff#av">Ada Voss</a>',
            "[Ada Voss](https://courier.example/staff#av)",
        ),
        (
            '<a href="mailto:ada@courier.example">Ada Voss</a>',
            '<a href="mailto:ada@courier.example">Ada Voss</a>',
            "[Ada Voss](mailto:ada@courier.example)",
        ),
        ("<b>Ada </b><strong>Voss</strong>", "<strong>Ada Voss</strong>", "**Ada Voss**"),
        ("Ada <i>Voss</i>", "Ada <em>Voss</em>", "Ada *Voss*"),
        ('<a href="javascript:open()">Ada</a> <a href="#top"><small>Voss</small></a>', "Ada Voss", "Ada Voss"),
        ('<a href="data:text/html,x" onclick="open()">Ada Voss</a>', "Ada Voss", "Ada Voss"),
    ],
)
def test_links_and_emphasis_are_in_html_and_markdown_and_not_in_the_body(markup, html, markdown):
    found = read_with(f"<p>{SENTENCE.format(markup)}</p>")

    assert SENTENCE.format("Ada Voss") in found.body
    assert f"<p>{SENTENCE.format(html)}</p>" in found.to_html()
    assert SENTENCE.format(markdown) in found.to_markdown()


def marked_letters(html):
    """Each character that is no space, with the link and the emphasis around it."""
    return [
        (
            letter,
            [parent.attr("href") or parent.tag for parent in node.ancestors if getattr(parent, "tag", "") in MARKS],
        )
        for node in turbohtml.parse(html).descendants
        if isinstance(node, turbohtml.Text)
        for letter in "".join(node.data.split())
    ]


MARKS = {"a", "strong", "em"}


def test_markdown_renders_as_the_html_does():
    words = ["bridge", "桥梁", "记者：", "“是”", "(new)", "a*b", "_x_", "[1]", "<b>", "&amp;", "Yes!", "`", "\\", "。"]
    urls = [None, None, "https://courier.example/a_(b)?c=1&d=2", "https://courier.example/a)"]
    chance = random.Random(0)
    for _ in range(500):
        text = "It"
        spans = []
        for word in chance.choices(words, k=4):
            text += chance.choice(["", " "])
            if chance.random() < 0.6:
                marks = (chance.choice(urls), chance.random() < 0.5, chance.random() < 0.3)
                spans.append(Span(len(text), len(text) + len(word), *marks))
            text += word
        blocks = [Block(BlockKind.PARAGRAPH, text, spans=tuple(spans))]
        rendered = MarkdownIt().render(as_markdown(blocks))

        wanted = [(letter, sorted(marks)) for letter, marks in marked_letters(as_html(blocks))]
        assert [(letter, sorted(marks)) for letter, marks in marked_letters(rendered)] == wanted, as_markdown(blocks)


def test_embeds_are_those_within_the_article():
    markup = (
        '<iframe src="about:blank" data-src="//player.example/v/71"></iframe>'
        '<iframe src="https://clips.example/e/9" allow="autoplay; picture-in-picture"></iframe>'
        '<iframe src="https://ads.example/frame?kind=video"></iframe>'
        '<audio controls><source src="/interview.mp3"></audio>'
        '<blockquote class="social-post"><p>Open at last.</p><a href="https://chirp.example/av/status/12">May</a>'
        "</blockquote>"
    )
    found = read_with(markup, after='<aside><video src="/most-watched.mp4"></video></aside>')

    assert [(embed.kind, embed.url) for embed in found.embeds] == [
        ("video", "https://player.example/v/71"),
        ("video", "https://clips.example/e/9"),
        ("audio", "https://courier.example/interview.mp3"),
        ("post", "https://chirp.example/av/status/12"),
    ]


def test_an_article_of_only_a_video_has_its_embed():
    markup = (
        f'<article><header><h1>{STORY.title}</h1><time datetime="2024-06-30">30 June 2024</time></header>'
        '<div><video src="/opening.mp4"></video></div></article>'
    )
    assert newsloom.extract(frame(STORY.title, markup), URL).embeds == (
        Embed(EmbedKind.VIDEO, "https://courier.example/opening.mp4"),
    )


def test_an_article_in_a_script_has_its_links_and_embeds():
    html = f'{"".join(P)}<p>See <a href="/plans">the plans</a>.</p><video src="/opening.mp4"></video>'
    state = json.dumps({"title": STORY.title, "content": html})
    found = newsloom.extract(story_page(STORY, "<div></div>", f"<script>window.state={state}</script>"), URL)

    assert "[the plans](https://courier.example/plans)" in found.to_markdown()
    assert [embed.url for embed in found.embeds] == ["https://courier.example/opening.mp4"]


BIO = Block(BlockKind.PARAGRAPH, "Ada Voss writes on bridges.", role=LineRole.BIO)
CAPTION = Block(BlockKind.PARAGRAPH, "The deck at dawn.", role=LineRole.CAPTION)
VIDEO = Embed(EmbedKind.VIDEO, "https://player.example/v/71?a=1&b=2")
NEW_FIELDS = {
    "summary": 'The "old" bridge <is> open: 桥已开通',
    "tags": ("Bridges", "交通"),
    "site_name": "The Courier",
    "embeds": (VIDEO,),
    "other_blocks": (BIO, CAPTION),
}
LINKED = Block(BlockKind.PARAGRAPH, "See the plans.", spans=(Span(4, 13, "https://courier.example/plans"),))
ZONED = replace(article(0, "Open", "Text"), blocks=(LINKED,), published="2024-06-30T00:30:00+08:00", **NEW_FIELDS)
LOCAL = replace(article(1, "Shut", "Other words"), published="2024-06-30T09:30:00")
DAY = replace(article(2, "Later", "A third text"), published="2024-06-30")


def test_blocks_of_other_roles_are_given_on_request():
    assert ZONED.blocks_of("caption") == (CAPTION,)
    assert ZONED.blocks_of("bio", "text") == (LINKED, BIO)
    with pytest.raises(newsloom.InputError, match="'captions' is not a role; the roles are text, "):
        ZONED.blocks_of("captions")


def test_merged_pages_have_each_value_once():
    audio = Embed(EmbedKind.AUDIO, "https://courier.example/interview.mp3")
    second = replace(LOCAL, summary="Page 2", tags=("Bridges", "Roads"), embeds=(VIDEO, audio), other_blocks=(BIO,))
    merged = merge([ZONED, second], incomplete=False)

    assert (merged.summary, merged.tags) == (ZONED.summary, ("Bridges", "交通", "Roads"))
    assert (merged.embeds, merged.other_blocks) == ((VIDEO, audio), (BIO, CAPTION))


def test_from_dict_gives_the_same_record():
    code = escape("a = 1\n\n\nb = 2")
    found = read_with(f'<img src="/deck.jpg" width="800" height="600"><pre>{code}</pre>')
    for each in (found, ZONED, Article()):
        record = json.loads(json.dumps(each.to_dict()))
        assert Article.from_dict(record | {"passages": []}).to_dict() == record
    assert Article.from_dict({"title": "Open"}) == Article(title="Open")


@pytest.mark.parametrize(
    ("key", "value"), [("authors", "Ada Voss"), ("kind", "story"), ("fetched_at", "today"), ("images", ["/a.jpg"])]
)
def test_from_dict_names_a_bad_key(key, value):
    with pytest.raises(newsloom.InputError, match=f"record's {key} "):
        Article.from_dict({key: value})


@pytest.fixture
def store(db):
    put(db, [ZONED, LOCAL, DAY])
    with Store(db) as opened:
        yield opened


@pytest.fixture
def export(store):
    hits = store.finder.stream(Query.typed(""), 0, store.finder.last_id())
    return lambda format: b"".join(exported(hits, format, store))


def test_the_store_keeps_them(store):
    stored = store.article_at(url_key(ZONED.url)).article
    assert ({name: getattr(stored, name) for name in NEW_FIELDS}, stored.blocks) == (NEW_FIELDS, (LINKED,))


@pytest.mark.parametrize("declared", ["", "The bridge is open again."])
def test_reread_gives_them_to_an_article_that_was_stored_without(db, declared):
    body = "".join([*P, f"<p>{SENTENCE.format('<a href=/voss>Ada Voss</a>')}</p>"])
    html = story_page(STORY, body, head=f'<meta name="description" content="{declared}">')
    fresh = newsloom.extract(html, URL, fetched_at=FETCHED_AT)
    old = replace(fresh, summary=None, blocks=tuple(replace(block, spans=()) for block in fresh.blocks))
    record = UrlRecord(url_key(URL), URL, old.site, old.site, UrlKind.ARTICLE, NamedBy.LIST)
    with Store(db, create=True) as store:
        store.add_article(record, old, [Document(URL, "text/html", FETCHED_AT, html.encode())])
        list(reread(store, None, Models(), apply=True))
        stored = store.article_at(record.key).article

    assert stored.summary == (declared or None)
    assert "[Ada Voss](https://courier.example/voss)" in stored.to_markdown()


def test_json_lines_have_them(export):
    loaded = Article.from_dict(json.loads(export(Format.JSONL).splitlines()[0]))
    assert {name: getattr(loaded, name) for name in NEW_FIELDS} == NEW_FIELDS


def test_csv_has_them(export):
    rows = list(csv.DictReader(io.StringIO(export(Format.CSV).decode("utf-8-sig"), newline="")))

    assert [row["published_utc"] for row in rows] == ["2024-06-29T16:30:00+00:00", "", ""]
    assert {name: rows[0][name] for name in NEW_FIELDS} == NEW_FIELDS | {
        "tags": "Bridges; 交通",
        "embeds": VIDEO.url,
        "other_blocks": f"bio: {BIO.text}\ncaption: {CAPTION.text}",
    }


def test_parquet_has_them(export):
    parquet = pytest.importorskip("pyarrow.parquet")
    rows = parquet.read_table(io.BytesIO(export(Format.PARQUET))).to_pylist()

    assert [row["published_utc"] for row in rows] == [datetime(2024, 6, 29, 16, 30, tzinfo=UTC), None, None]
    assert [rows[0][name] for name in NEW_FIELDS] == [ZONED.to_dict()[name] for name in NEW_FIELDS]


def test_atom_has_them(export):
    entry = feedparser.parse(export(Format.ATOM)).entries[0]

    assert (entry.summary, entry.source.title) == (ZONED.summary, ZONED.site_name)
    assert tuple(tag.term for tag in entry.tags) == ZONED.tags
    assert [link.href for link in entry.links if link.rel == "related"] == [VIDEO.url]
    assert 'href="https://courier.example/plans"' in entry.content[0].value


def test_markdown_has_them(tmp_path):
    write_folder([ZONED], tmp_path)
    _, front, text = next(tmp_path.rglob("*.md")).read_text("utf-8").split("---\n")
    values = {key: json.loads(value) for key, value in (line.split(": ", 1) for line in front.splitlines())}

    for name in ("summary", "tags", "site_name", "embeds"):
        assert values[name] == ZONED.to_dict()[name]
    assert "[the plans](https://courier.example/plans)" in text
