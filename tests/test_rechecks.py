from dataclasses import replace
from datetime import timedelta

import pytest
from newsroom import WALLS, story, story_page, text_page
from trials import publish, simulated_time, watch, work_until

from newsloom.exports.warc import as_warc
from newsloom.maintenance.reread import reread
from newsloom.models import Models
from newsloom.store import Store
from newsloom.urls import url_key

HOST = "courier.example"
STORY = story(0)
URL = f"http://{HOST}{STORY.path}"
TEXT = "\n\n".join(STORY.paragraphs)
OFFER = "Subscribe now and get every story from the newsroom for less than the price of a coffee each week this year."
RETRACTION = [
    "This article has been retracted. It did not meet our standards, and we apologise to our readers.",
    "An internal review found that two of the people whom it quoted had never spoken to the reporter.",
]


@pytest.fixture
def wait(server):
    """Lets a worker run for some simulated hours, and gives the article with its revisions."""
    server.has_etags = True
    publish(server, HOST, [0, 400, 401])
    with simulated_time(server) as now:
        watch("news.db", [HOST], every=6 * 3600)

        def run(hours):
            work_until("news.db", now, now[0] + timedelta(hours=hours))
            with Store("news.db") as store:
                article = store.article_at(url_key(URL)).article
                assert article in store.articles()
                return article, store.revisions.of(article.id)

        run(0)
        yield run


@pytest.mark.parametrize(
    "page",
    [
        story_page(replace(STORY, paragraphs=(*STORY.paragraphs[:3], OFFER))),
        story_page(replace(STORY, paragraphs=STORY.paragraphs[:3])),
        story_page(replace(STORY, paragraphs=STORY.paragraphs[:1])),
        story_page(replace(STORY, paragraphs=story(30).paragraphs)),
        *(WALLS[name] for name in ("403", "challenge", "consent", "empty", "to the home page")),
    ],
    ids=["long teaser", "cut", "short teaser", "another story", "403", "challenge", "consent", "empty", "home"],
)
def test_a_stored_text_stays_when_its_page_shows_less(server, wait, page):
    server.pages[URL] = page
    article, revisions = wait(7)
    assert server.paths.count(STORY.path) > 1
    assert (article.body, article.removed_at) == (TEXT, None)
    assert all(each.is_notice for each in revisions)


@pytest.mark.parametrize("paragraphs", [STORY.paragraphs[:3], story(30).paragraphs], ids=["struck", "rewritten"])
def test_a_text_that_may_be_an_edit_is_kept_beside_the_stored_one(server, wait, paragraphs):
    server.pages[URL] = story_page(replace(STORY, paragraphs=paragraphs))
    _, revisions = wait(40)
    assert [each.article.body for each in revisions] == ["\n\n".join(paragraphs)]


@pytest.mark.parametrize(
    ("page", "notice"),
    [
        ((410, {}, ""), None),
        (text_page("Sorry", ["This article is no longer available."]), "no longer available"),
        (story_page(replace(STORY, paragraphs=RETRACTION)), "retracted"),
    ],
    ids=["410", "notice", "retraction"],
)
def test_a_removed_story_keeps_its_text_and_is_marked_until_it_returns(server, wait, page, notice):
    server.pages[URL] = page
    article, revisions = wait(20)
    assert (article.body, article.removed_at is not None) == (TEXT, True)
    assert [each.is_notice and notice in each.article.body for each in revisions] == ([True] if notice else [])

    server.pages[URL] = story_page(STORY)
    assert wait(30)[0].removed_at is None


def test_a_corrected_date_is_taken_also_after_a_refusal(server, wait):
    server.pages[URL] = WALLS["403"]
    wait(40)
    server.pages[URL] = story_page(replace(STORY, day=STORY.day - timedelta(1)))
    article, [earlier] = wait(30)
    assert (article.day, earlier.article.day) == (STORY.day - timedelta(1), STORY.day)


def test_a_story_that_moves_with_its_correction_is_found_reread_and_exported(server, wait):
    moved = f"http://{HOST}/local/a-better-headline.html"
    server.pages[URL] = (301, {"Location": moved}, "")
    server.pages[moved] = story_page(replace(STORY, title=f"{STORY.title} again"))
    article, _ = wait(7)

    with Store("news.db") as store:
        assert (article.url, store.reprints.group_at(moved)) == (moved, [article])
        assert moved in [each.url for each in reread(store, HOST, Models(), apply=False)]
        assert f"WARC-Target-URI: {moved}".encode() in b"".join(as_warc([article], store))
