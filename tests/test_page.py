import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from newsroom import list_page, story, story_page

import newsloom
from newsloom.page import Page
from newsloom.page.cues import current_cue_words
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.page.loops.nodes import MAX_NODES
from newsloom.page.loops.url_features import describe_urls
from newsloom.page.words import split_words
from newsloom.text.encoding import decode

URL = "https://courier.example/local/story.html"
TAGS = ["div", "p", "a href='/x'", "b", "li", "ul", "table", "td", "pre", "h1", "time", "figure", "noscript", "svg"]
soup = st.lists(
    st.one_of(
        st.sampled_from([f"<{tag}>" for tag in TAGS] + [f"</{tag.split()[0]}>" for tag in TAGS]),
        st.sampled_from(
            [
                "<br>",
                "<img src=a.jpg>",
                " ",
                "By Nell Ashcombe",
                "2024-05-14",
                "记者 谭穗",
                "</html>",
                "<frameset>",
                "<newsloom-facts>",
            ]
        ),
        st.text(max_size=12),
    ),
    max_size=60,
).map(lambda parts: "<body>" + "".join(parts))


def test_wrappers_are_one_node_and_edges_are_typed():
    graph = Page.parse("<div><div><p>One</p></div></div><p>Two<br>Three</p>").graph
    node = {graph.text(each): each for each in range(len(graph))}

    assert [element.tag for element in graph.elements_of(node["One"])] == ["div", "div", "p"]
    assert graph.parent[node["Two"]] == graph.parent[node["Three"]] == node["Two Three"]
    assert graph.following[node["One"]] == node["Two Three"]
    assert graph.previous[node["Three"]] == node["Two"]


@given(soup)
def test_every_graph_is_a_tree_of_nested_spans(html):
    try:
        page = Page.parse(html)
    except newsloom.InputError as error:
        assume("binary" not in str(error))
        raise
    graph = page.graph

    assert (graph.parent[1:] < np.arange(1, len(graph))).all()
    assert (graph.start[graph.parent] <= graph.start).all()
    assert (graph.end <= graph.end[graph.parent]).all()
    assert np.isfinite(page.features.columns(current_cue_words()).table()).all()


@given(soup, st.integers(0, 1500), st.integers(0, 300))
def test_a_damaged_page_that_is_still_text_is_read(insert, place, cut):
    html = story_page(story(1))
    damaged = html[:place] + insert + html[place + cut :]
    try:
        article, links = newsloom.extract(damaged, URL), newsloom.find_links(damaged, URL)
    except newsloom.InputError as error:
        assume("binary" not in str(error))
        raise

    assert "<script" not in article.to_html()
    assert article.to_dict()["body"] == article.body
    assert all(url.startswith("https://courier.example/") for url in links.articles)


def test_features_have_distinct_names_and_the_values_that_those_say():
    page = Page.parse("<title>Sea wall</title><h1>Sea wall</h1><p>By Nell Ashcombe, 2024:</p><a href=/x>Home</a>")
    columns = page.features.columns(current_cue_words())
    rows = {page.graph.text(node): row for node, row in reversed(list(enumerate(columns.table())))}
    headline, byline, link = (
        dict(zip(columns.names, rows[text], strict=True)) for text in ("Sea wall", "By Nell Ashcombe, 2024:", "Home")
    )
    one = pytest.approx(np.log(2) * 0.4)

    assert len(set(columns.names)) == len(columns.names)
    assert (headline["title_match"], headline["in_h1"], headline["holds_headline"]) == (1, 1, 1)
    assert (byline["count_of_cue_years"], byline["count_of_cue_credit_openings"]) == (one, one)
    assert (byline["ends_with_colon"], byline["lines_from_headline"], byline["in_link"]) == (1, one, 0)
    assert (link["in_link"], link["linked_per_word"]) == (1, 1)


def test_the_features_of_some_nodes_are_their_rows_in_the_whole_table():
    features = Page.parse(story_page(story(1))).features
    nodes = np.array([0, 3, 4, 9])
    whole = features.columns(current_cue_words()).table()

    assert np.allclose(features.columns(current_cue_words(), nodes).table(), whole[nodes])


@pytest.mark.parametrize(
    ("path", "href", "is_next_page"),
    [
        ("/", "/page/2/", True),
        ("/2024/05/", "/2024/05/page/2/", True),
        ("/local/20240514_2.html", "/local/20240514_3.html", True),
        ("/local/", "/local/index_2.html", True),
        ("/local/", "/local/?page=2&utm_source=a-campaign-with-a-very-long-name-20240514", True),
        ("/local/20240514.html", "/local/20240515_2.html", False),
    ],
)
def test_a_link_to_the_next_page_number_has_its_feature(path, href, is_next_page):
    url = f"https://courier.example{path}"
    columns = describe_urls(Page.parse(f'<a href="{href}">2</a>', url).anchors, url).columns

    assert columns.table()[0, columns.names.index("is_next_page")] == is_next_page


@pytest.mark.parametrize("extension", [".jpg", ".PNG?width=800", ".pdf", ".mp4"])
def test_links_to_files_are_no_articles(extension):
    listed = [story(number) for number in range(8)]
    html = list_page("Local", listed, "/local/page/2/")
    html = html.replace(listed[0].path, listed[0].path.rstrip("/") + extension)
    links = newsloom.find_links(html, "https://courier.example/local/")

    assert links.articles == tuple(f"https://courier.example{each.path}" for each in listed[1:])
    assert not any(extension in url for url in links.sections)


def test_words_ignore_case_and_split_han_by_character():
    words = split_words(["Sea WALL", "", "sea-wall 新闻"])

    assert words.offsets.tolist() == [0, 2, 2, 6]
    assert words.hashes[:2].tolist() == words.hashes[2:4].tolist()
    assert len(set(words.hashes.tolist())) == 4


@pytest.mark.parametrize(
    ("data", "content_type", "text"),
    [
        ("<p>Мост</p>".encode("koi8-r"), "text/html; charset=KOI8-R", "Мост"),
        ("<meta charset=latin1><p>håb</p>".encode(), None, "håb"),
        ("<meta charset=gbk><p>大桥封闭".encode("gbk") + b"\xb4</p>", None, "大桥封闭"),
        ("<p>大桥</p>".encode("utf-16"), None, "<p>大桥"),
        (b"<p>\x93Yes\x94</p>", "text/html; charset=iso-8859-1", "“Yes”"),
        (b"<p>plain</p>", "text/html; charset=nonsense", "plain"),
    ],
)
def test_decoding(data, content_type, text):
    assert text in decode(data, content_type)


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (b"", "empty"),
        (" \n", "empty"),
        (b"%PDF-1.7 ...", "PDF"),
        (bytes(range(256)) * 4, "binary"),
        (None, "bytes or str"),
        pytest.param(b"a" * (MAX_PAGE_BYTES + 1), "limit", id="huge"),
        pytest.param("<b><p>" * 150_000, "limit of .* nodes", id="reopened tags"),
        pytest.param("ab<br>" * MAX_NODES, "limit of .* nodes", id="lines"),
    ],
)
def test_what_is_no_page_is_refused_with_the_cause(html, cause):
    with pytest.raises(newsloom.InputError, match=cause):
        newsloom.extract(html)
