"""The next page, where the numbers in the URLs do not show it."""

import pytest
from newsroom import frame, list_page, story, story_markup

import newsloom
from newsloom.extraction.links import Link, next_page_of_list

HOME = "https://courier.example"
STORIES = [story(number) for number in range(6)]


@pytest.mark.parametrize(
    ("path", "declared", "expected"),
    [
        ("/local/", "/local/page/2/", HOME + "/local/page/2/"),
        ("/local/1800", "/local/1801", HOME + "/local/1801"),
        ("/local/page/3/", "/local/page/2/", None),
        ("/local/", "https://other.example/local/page/2/", None),
        ("/local/", "/business/", None),
    ],
)
def test_a_list_may_name_its_next_page_only_in_its_head(path, declared, expected):
    html = list_page("Local", STORIES, head=f'<link rel="next" href="{declared}">')
    assert newsloom.find_links(html, HOME + path).next_page == expected


@pytest.mark.parametrize(("probability", "expected"), [(0.5, "index_1.html"), (0.01, "index_2.html")])
def test_the_second_page_is_not_skipped_where_pages_count_from_zero(probability, expected):
    links = [Link(f"{HOME}/local/index_1.html", 0, 0, probability), Link(f"{HOME}/local/index_2.html", 0, 0, 0.4)]
    assert next_page_of_list(f"{HOME}/local/index.html", links) == f"{HOME}/local/{expected}"


@pytest.mark.parametrize("suffixes", [("", "_1", "_2"), ("_0", "_1", "_2"), ("", "p1", "p2"), ("", "_2", "_3")])
def test_each_page_of_an_article_leads_to_the_next_however_they_are_counted(suffixes):
    urls = [f"{HOME}/local/48210{suffix}.htm" for suffix in suffixes]
    for url, following in zip(urls, [*urls[1:], None], strict=True):
        links = [f'<a href="{other}">{number}</a>' for number, other in enumerate(urls, 1) if other != url]
        if following:
            links.append(f'<a class="next" href="{following}">Next page</a>')
        html = frame(STORIES[0].title, story_markup(STORIES[0], after=f'<div class="pager">{" ".join(links)}</div>'))
        assert newsloom.extract(html, url).next_page == following
