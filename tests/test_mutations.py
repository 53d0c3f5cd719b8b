"""Whatever is done to a page, the result is a record or our own error."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from newsroom import list_page, story, story_page

import newsloom

HERE = Path(__file__).parent
URL = "https://courier.example/local/story-48210.html"
PAGES = [
    story_page(story(0)).encode(),
    list_page("Local", [story(number) for number in range(5)], "/local/page/2/").encode(),
    *(path.read_bytes() for path in sorted((HERE / "cases").glob("*.html"))),
]
TEMPLATE = newsloom.Template.load(HERE / "formats" / "template-1.json")
TAGS = "table td tr pre li a h1 p svg math frameset noscript time figure html plaintext newsloom-fact newsloom-facts"
PIECES = [
    *(f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")),
    *["<!--", "&#0;", "&#xD800;", "\0", '"', "9999-99-99", "2024年13月1日", "记者", "By ", "<base href='ftp:'>"],
    *["<img src=x srcset=', 9w' width=99999>", "<a href='//['>", "<time datetime='0001-01-01T00:00+23:59'>"],
    '<script type="application/ld+json">{"@type":"Article","headline":["\\u0000"],"author":{"@id":[]}}</script>',
]


@st.composite
def mutated(draw):
    page = draw(st.sampled_from(PAGES))
    for _ in range(draw(st.integers(1, 8))):
        start = draw(st.integers(0, len(page)))
        end = min(len(page), start + draw(st.sampled_from([0, 0, 5, 200, 5000])))
        piece = draw(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=8) | st.just(page[start:end] * 2))
        page = page[:start] + piece * draw(st.sampled_from([1, 1, 1, 30])) + page[end:]
    return page[:200_000]


def test_mutated_pages_are_read_or_refused_and_most_are_read():
    was_read = []

    @settings(max_examples=300)
    @given(mutated())
    def check(page):
        try:
            articles = [newsloom.extract(page, URL), newsloom.extract(page, template=TEMPLATE)]
            links = newsloom.find_links(page, URL)
        except newsloom.InputError:
            was_read.append(False)
            return
        was_read.append(True)
        for article in articles:
            text = json.dumps(article.to_dict(), ensure_ascii=False, allow_nan=False) + article.to_markdown()
            assert b"\\u0000" not in text.encode().replace(b"\\\\", b"")
        assert all(url.startswith("http") for url in [*links.articles, *links.sections])

    check()
    assert sum(was_read) > 0.8 * len(was_read)


def test_nesting_beyond_the_parsers_limit_loses_no_text():
    assert story(0).paragraphs[-1] in newsloom.extract(story_page(story(0)).replace("<main>", "<div>" * 3000)).body


def test_too_many_tags():
    with pytest.raises(newsloom.InputError, match="300,000 tags"):
        newsloom.extract("<i>" * 300_001)
