"""The verdict on a page in a crawl, which also knows how it came to the page."""

from dataclasses import replace

import pytest

from newsloom.extraction.classify import Referral, Rejection, accept_as_news, is_surely_article, why_not_news
from newsloom.extraction.links import Link
from newsloom.records import Article, Block, BlockKind, Evidence, Kind, Supplier

URL = "https://courier.example/local/harwick-footbridge-48210.html"
SECTION_URL = "https://courier.example/local/"
LISTED = Referral(is_named_as_article=True)


def article(kind, kind_confidence=0.95, body_confidence=0.95, published="2024-06-30"):
    evidence = {
        "kind": Evidence(Supplier.CLASSIFIER, kind_confidence),
        "body": Evidence(Supplier.NETWORK, body_confidence),
    }
    blocks = (Block(BlockKind.PARAGRAPH, "The bridge is closed."),)
    return Article(kind=kind, published=published, blocks=blocks, evidence=evidence)


def not_needed():
    pytest.fail("the links were scored though the verdict does not depend on them")


def article_links():
    return [Link(f"{SECTION_URL}{number}", 0.9, 0.0, 0.0) for number in range(5)]


@pytest.mark.parametrize(
    ("url", "page", "referral", "links", "rejection"),
    [
        (URL, article(Kind.NEWS), Referral(), not_needed, None),
        ("https://courier.example/", article(Kind.NEWS), LISTED, not_needed, Rejection.HOME_PAGE),
        (URL, article(Kind.ADVERT), Referral(), not_needed, Rejection.ADVERT),
        (URL, article(Kind.ADVERT), LISTED, not_needed, None),
        (URL, article(Kind.ADVERT, kind_confidence=0.99), LISTED, not_needed, Rejection.ADVERT),
        (URL, article(Kind.OTHER, published=None), LISTED, not_needed, Rejection.OTHER),
        (URL, article(Kind.OTHER, published=None), replace(LISTED, is_dated_by_feed=True), not_needed, None),
        (URL, article(Kind.OTHER, body_confidence=0.3), LISTED, article_links, Rejection.OTHER),
        (URL, article(Kind.OTHER, body_confidence=0.3), LISTED, list, None),
    ],
)
def test_a_dated_page_that_a_list_names_has_the_benefit_of_the_doubt(url, page, referral, links, rejection):
    assert why_not_news(url, page, referral, links) is rejection


def test_a_supposed_list_is_an_article_only_by_its_url_or_a_sure_body():
    assert is_surely_article(URL, article(Kind.NEWS, body_confidence=0.6), not_needed)
    assert is_surely_article(SECTION_URL, article(Kind.NEWS), list)
    assert not is_surely_article(SECTION_URL, article(Kind.NEWS), article_links)
    assert not is_surely_article(SECTION_URL, article(Kind.NEWS, body_confidence=0.6), not_needed)
    assert not is_surely_article(URL, article(Kind.NEWS, published=None), not_needed)


def test_an_overruled_verdict_leaves_no_evidence():
    accepted = accept_as_news(article(Kind.ADVERT))
    assert (accepted.kind, set(accepted.evidence)) == (Kind.NEWS, {"body"})


@pytest.mark.parametrize(
    ("has_proven_pattern", "date_confidence", "rejection"),
    [(True, 0.99, None), (False, 0.99, Rejection.OTHER), (True, 0.6, Rejection.OTHER)],
)
def test_a_post_without_text_is_stored_if_its_date_and_its_url_vouch(has_proven_pattern, date_confidence, rejection):
    evidence = {"kind": Evidence(Supplier.CLASSIFIER, 1), "published": Evidence(Supplier.NETWORK, date_confidence)}
    post = replace(article(Kind.OTHER), title="A new record", blocks=(), evidence=evidence)

    assert why_not_news(URL, post, replace(LISTED, has_proven_pattern=has_proven_pattern), list) is rejection
