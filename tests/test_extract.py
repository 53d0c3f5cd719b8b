import json
import pickle
import re
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from multiprocessing import get_context

import pytest
from newsroom import JOB, frame, list_page, story, story_page, text_page

import newsloom
from newsloom.messages import Message

URL = "https://courier.example/local/harwick-footbridge-48210.html"
ARTICLE = story(0)
P = [f"<p>{text}</p>" for text in ARTICLE.paragraphs]


def test_reads_every_field():
    head = (
        '<link rel="canonical" href="/local/48210"><meta property="article:section" content="Local">'
        '<meta property="article:modified_time" content="2024-07-01T08:00:00Z">'
        '<meta property="og:description" content="The bridge is open again.">'
        '<meta property="article:tag" content="Bridges"><meta property="og:site_name" content="The Courier">'
    )
    article = newsloom.extract(story_page(ARTICLE, head=head), URL)
    found = json.loads(json.dumps(article.to_dict()))
    evidence = found.pop("evidence")

    assert len(found.pop("content_hash")) == 64
    assert re.fullmatch("model [0-9a-f]{8}", found.pop("read_by"))
    assert found == {
        "url": URL,
        "canonical_url": "https://courier.example/local/48210",
        "title": ARTICLE.title,
        "source": None,
        "section": "Local",
        "language": "en",
        "next_page": None,
        "published": "2024-06-30T09:30:00+01:00",
        "modified": "2024-07-01T08:00:00+00:00",
        "authors": [ARTICLE.author],
        "body": "\n\n".join(ARTICLE.paragraphs),
        "images": [],
        "paywalled": False,
        "incomplete": False,
        "site": "courier.example",
        "fetched_at": None,
        "near_duplicate_of": None,
        "kind": "news",
        "id": None,
        "removed_at": None,
        "summary": "The bridge is open again.",
        "tags": ["Bridges"],
        "site_name": "The Courier",
        "embeds": [],
        "other_blocks": [],
    }
    assert (evidence["body"]["supplier"], evidence["modified"]["supplier"]) == ("network", "metadata")
    assert pickle.loads(pickle.dumps(article)) == article


def test_structure_is_kept_in_order_in_every_format():
    body = (
        f"{P[0]}<h2>What happens next</h2>{P[1]}"
        '<figure><img src="/s.jpg" srcset="/m,1.jpg 800w, /l,1.jpg 1600w" alt="The bridge">'
        "<figcaption>The bridge at dawn</figcaption></figure>"
        "<ol><li>The deck will be lifted off in the first week.</li>"
        "<li>New bearings will follow in the second.</li></ol>"
        f"<blockquote><p>We have waited long enough for this, and we will not wait again.</p></blockquote>{P[2]}"
        "<table><tr><th>Stage</th><th>Weeks</th></tr><tr><td>Deck</td><td>3</td></tr></table>"
        f"<pre>load = 40\n  limit = 12</pre>{P[3]}"
    )
    article = newsloom.extract(story_page(ARTICLE, body), URL)

    kinds = "paragraph heading paragraph picture numbered numbered quote paragraph table code paragraph"
    assert [block.kind for block in article.blocks] == kinds.split()
    assert article.images == (
        newsloom.Picture("https://courier.example/l,1.jpg", "The bridge at dawn", "The bridge", lead=True),
    )
    assert "dawn" not in article.body
    for part in ("## What happens next", "2. New bearings", "> We have", "| Deck | 3 |", "load = 40\n  limit = 12"):
        assert part in article.to_markdown()
    assert "<ol><li>The deck" in article.to_html()


def test_the_pages_text_stays_text():
    nasty = '<script>alert("x")</script> [a](javascript:b)'
    told = replace(
        ARTICLE,
        title=f"Harwick {nasty} closed",
        paragraphs=(f"{ARTICLE.paragraphs[0]} {nasty}", *ARTICLE.paragraphs[1:]),
    )
    article = newsloom.extract(story_page(told), URL)

    assert nasty in article.body
    assert "<script" not in article.to_html()
    assert r"\<script>" in article.to_markdown()
    assert "[a](" not in article.to_markdown()


def test_a_second_copy_of_the_text_is_left_out():
    article = newsloom.extract(story_page(ARTICLE, after=f'<div class="story-body print">{"".join(P)}</div>'), URL)
    assert article.body == "\n\n".join(ARTICLE.paragraphs)


def test_a_relative_time_needs_the_time_of_fetching():
    html = story_page(ARTICLE).replace(' datetime="2024-06-30T09:30:00+01:00">30 June 2024', ">3 hours ago")

    assert newsloom.extract(html, URL).published is None
    assert (
        newsloom.extract(html, URL, fetched_at=datetime(2024, 7, 1, 2, tzinfo=UTC)).published
        == "2024-06-30T23:00:00+00:00"
    )


def test_the_next_story_is_not_a_next_page():
    after = '<nav class="pagination"><a class="next" rel="next" href="/news/13">Next</a></nav>'
    assert newsloom.extract(story_page(ARTICLE, after=after), "https://courier.example/news/12").next_page is None


def test_next_data_is_read_before_any_rendering():
    post = {
        "title": ARTICLE.title,
        "publishedAt": "2024-06-30T08:30:00Z",
        "author": {"name": ARTICLE.author},
        "body": "".join(P),
    }
    state = json.dumps({"props": {"post": post}}).replace("<", "\\u003c")
    html = frame(ARTICLE.title, f'<div id="__next"></div><script type="application/json">{state}</script>')
    article = newsloom.extract(html, URL)

    assert (article.body, article.authors) == ("\n\n".join(ARTICLE.paragraphs), (ARTICLE.author,))
    assert article.published == "2024-06-30T08:30:00+00:00"


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        (text_page("Sales manager", JOB), "recruitment"),
        (list_page("Local", [story(number) for number in range(8)]), "other"),
        (text_page("Page not found", ["Sorry, the page that you asked for does not exist."]), "other"),
    ],
    ids=["job", "list", "error"],
)
def test_other_pages_get_their_kind(html, kind):
    assert newsloom.extract(html, "https://courier.example/page/").kind == kind


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (" ".join(ARTICLE.paragraphs), "news"),
        ("青岚机场今天上午恢复正常起降，延误的十七个航班正陆续安排起飞。", "news"),
        ("市人社局昨天表示，今年前三季度全市新增就业十二万人，招聘会将持续到年底。", "news"),
        ("ქალაქის საბჭომ ორშაბათს ახალი ხიდის მშენებლობა დაამტკიცა.", "news"),
        (" ".join(JOB), "recruitment"),
        ("岗位职责：负责后端服务的开发与维护。任职要求：本科以上学历，三年以上工作经验，五险一金。", "recruitment"),
        (
            "We use cookies to personalise content. By using this website you agree to our privacy policy and terms.",
            "other",
        ),
        ("", "other"),
    ],
)
def test_classify(text, kind):
    verdict = newsloom.classify(text)
    assert verdict.kind == kind
    assert 0 < verdict.confidence <= 1


def test_find_links():
    stories = [story(number) for number in range(6)]
    html = list_page("Local", stories, "/local/page/2/").replace(
        "</main>", '<a href="https://ads.example/2024/05/01/sofas-48.html">Sofas at half price until Sunday</a></main>'
    )
    links = newsloom.find_links(html, "https://courier.example/local/")

    assert links.articles == tuple(f"https://courier.example{each.path}" for each in stories)
    assert links.sections == ("https://courier.example/business/",)
    assert links.next_page == "https://courier.example/local/page/2/"


@pytest.mark.parametrize(
    ("declared", "published"),
    [("2024-07-01T01:12:03Z", "2024-06-30T21:12:03-04:00"), ("2024-06-30T21:12:03-04:00", "2024-06-30T21:12:03-04:00")],
)
def test_a_local_evening_that_is_the_next_day_in_utc(declared, published):
    html = story_page(ARTICLE, head=f'<meta property="article:published_time" content="{declared}">')
    html = re.sub("<time.*</time>", '<span class="date">June 30, 2024 9:12 pm</span>', html)
    assert newsloom.extract(html).published == published


def test_records_templates_and_errors_pass_between_processes():
    pages = [(story_page(story(number)), None) for number in range(20)]
    read = partial(newsloom.extract, template=newsloom.learn_template(pages))
    missing = newsloom.MissingExtraError.for_extra("render", Message("this"))
    errors = [missing, newsloom.FetchError("gone", lasting=True, status=404)]

    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(read, *pages[0]).result() == read(*pages[0])
        assert [(str(each), vars(each)) for each in pool.map(copy, errors)] == [(str(e), vars(e)) for e in errors]
