"""Decides whether a text or a page is news. Every such verdict is made in this file.

- `classify_text` judges a text alone.
- `classify_page` judges an extracted article, with what the page's structure and markup say.
- `classify_templated_page` does so for an article that a template has read.
- `why_not_news`, `is_surely_article` and `is_list_by_url` judge a page in a crawl, which knows how it came there.
- `accept_as_news` records that a crawl or a user has overruled the classifier.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from newsloom.extraction.links import MIN_ARTICLE_PROBABILITY, Link
from newsloom.models import Models
from newsloom.models.noise import KINDS, kind_probabilities, own_logit
from newsloom.page.metadata import Metadata, Topic
from newsloom.reasons import Reason
from newsloom.records import Article, Evidence, Kind, Supplier, Verdict
from newsloom.urls import is_home, url_pattern
from newsloom.urls.lists import is_day_url, is_list_url

_NOISE_KINDS = tuple(kind for kind in KINDS if kind is not Kind.NEWS)

# The weights of the witnesses in `classify_page`, chosen on the dev split.
_TEXT_WEIGHT = 0.6
_DATE_LOGIT = 1.5
_NEWS_THRESHOLD_LOGIT = 4.0
# A blog's lists have the markup and the words of its articles, so those two can do more against a page than for it.
_MAX_SUPPORTING_LOGIT = 2.0
# A page that fits its site's template is built like an article.
_TEMPLATED_ARTICLE_PROBABILITY = 0.99
# Keeps `math.exp` from overflowing.
_MAX_LOGIT = 50

# A page that a list or feed vouches for is rejected only if the classifier is all but certain.
_CERTAIN_NOISE_CONFIDENCE = 0.98
# A section that is stored as an article is never read again, so that takes a high confidence.
_SURE_ARTICLE_CONFIDENCE = 0.9
# Below this, the body is more likely wrong than right.
_LIKELY_BODY_CONFIDENCE = 0.5
# One or two article links are also found on error pages and empty shells.
_MIN_ARTICLE_LINKS = 3
# Menus and footers make up most of the links even on a list.
_MIN_ARTICLE_LINK_SHARE = 0.25

LinkScorer = Callable[[], Sequence[Link]]
"""Gives a page's scored links. It runs the links network, so it is called only where the verdict depends on it."""


@dataclass(frozen=True, slots=True)
class Referral:
    """What a crawl knows of a page before it fetches it."""

    is_named_as_article: bool = False
    """Whether a list page or a feed links to it as an article."""
    is_dated_by_feed: bool = False


class Rejection(Enum):
    """Why a fetched page is not stored as news."""

    HOME_PAGE = Reason.REDIRECTED_HOME
    RECRUITMENT = Reason.JOB_ADVERT
    ADVERT = Reason.ADVERT
    ABOUT = Reason.ABOUT_PAGE
    OTHER = Reason.NOT_AN_ARTICLE

    @classmethod
    def of_kind(cls, kind: Kind) -> Rejection | None:
        """None for news."""
        return None if kind is Kind.NEWS else cls[kind.name]


def classify_text(text: str, title: str | None, models: Models) -> Verdict:
    """Tells news from job adverts, other adverts, texts about a site, and other noise."""
    if not text.strip() and not (title or "").strip():
        return Verdict(Kind.OTHER, 1.0)
    # The tiny addend keeps the total above zero, however far a user's labels push news down.
    weights = {kind: probability + 1e-30 for kind, probability in _text_probabilities(text, title, models).items()}
    weights[Kind.NEWS] *= math.exp(min(own_logit(models.noise, text, title), _MAX_LOGIT))
    total = sum(weights.values())
    if weights[Kind.NEWS] >= total / 2:
        return Verdict(Kind.NEWS, weights[Kind.NEWS] / total)
    kind = max(_NOISE_KINDS, key=weights.__getitem__)
    return Verdict(kind, weights[kind] / total)


def classify_page(article: Article, article_probability: float, markup_logit: float, models: Models) -> Verdict:
    """Adds up the logits of the page's structure, its markup and its text, and counts a date in favour."""
    body = article.body
    if not body:
        return Verdict(Kind.OTHER, 1.0)
    by_text = _text_probabilities(body, article.title, models)
    logit = _logit(article_probability) - _NEWS_THRESHOLD_LOGIT
    logit += min(markup_logit, _MAX_SUPPORTING_LOGIT)
    logit += min(_TEXT_WEIGHT * _logit(by_text[Kind.NEWS]), _MAX_SUPPORTING_LOGIT)
    logit += own_logit(models.noise, body, article.title)
    if article.published:
        logit += _DATE_LOGIT

    news_probability = 1 / (1 + math.exp(min(-logit, _MAX_LOGIT)))
    if news_probability >= 0.5:
        return Verdict(Kind.NEWS, news_probability)
    if by_text[Kind.NEWS] >= 0.5:
        # The text reads like news, but the page is not built like an article: a list, say.
        return Verdict(Kind.OTHER, 1 - news_probability)
    return Verdict(max(_NOISE_KINDS, key=by_text.__getitem__), 1 - news_probability)


def classify_templated_page(article: Article, models: Models) -> Article:
    """The article with its kind, where a template has read it. Its text may still be a job advert's."""
    return with_verdict(article, classify_page(article, _TEMPLATED_ARTICLE_PROBABILITY, 0, models))


def with_kind_of(article: Article, other: Article) -> Article:
    """A copy with the verdict on another reading of the page, which saw more of it."""
    return with_verdict(article, Verdict(other.kind, other.evidence["kind"].confidence))


def with_verdict(article: Article, verdict: Verdict) -> Article:
    """A copy of the article with the verdict as its kind, and as its evidence for that."""
    evidence = Evidence(Supplier.CLASSIFIER, verdict.confidence)
    return replace(article, kind=verdict.kind, evidence={**article.evidence, "kind": evidence})


def accept_as_news(article: Article) -> Article:
    """A copy that is news whatever the classifier said, and so without the classifier's evidence against it."""
    if article.kind is Kind.NEWS:
        return article
    evidence = {name: each for name, each in article.evidence.items() if name != "kind"}
    return replace(article, kind=Kind.NEWS, evidence=evidence)


def why_not_news(url: str, article: Article, referral: Referral, score_links: LinkScorer) -> Rejection | None:
    """Judges a page that was fetched as an article; None if it is to be stored. `url` is the one after redirects.

    A dated page that a list or a feed names as an article has the benefit of the doubt, unless it is a list itself.
    """
    if is_home(url):
        return Rejection.HOME_PAGE
    rejection = Rejection.of_kind(article.kind)
    if rejection is None:
        return None
    is_dated = bool(article.published) or referral.is_dated_by_feed
    is_vouched_for = referral.is_named_as_article and is_dated and bool(article.body)
    if not is_vouched_for or article.evidence["kind"].confidence >= _CERTAIN_NOISE_CONFIDENCE:
        return rejection
    if article.evidence["body"].confidence < _LIKELY_BODY_CONFIDENCE and is_mostly_article_links(score_links()):
        return rejection
    return None


def is_surely_article(url: str, article: Article, score_links: LinkScorer) -> bool:
    """Whether a page that was fetched as a list is an article after all. Its URL or its body must be an article's."""
    if article.kind is not Kind.NEWS or not article.published:
        return False
    if article.evidence["kind"].confidence < _SURE_ARTICLE_CONFIDENCE:
        return False
    path_pattern = url_pattern(url).partition("/")[2]
    has_number_or_slug = "0" in path_pattern or "*" in path_pattern
    if has_number_or_slug:
        return True
    has_sure_body = article.evidence["body"].confidence >= _SURE_ARTICLE_CONFIDENCE
    return has_sure_body and not is_mostly_article_links(score_links())


def is_list_by_url(url: str, metadata: Metadata, score_links: LinkScorer) -> bool:
    """Whether it is the page of a tag, a month or the like. With one entry, that is built just like an article."""
    if is_day_url(url):
        folder = url.removesuffix("index.html").rstrip("/") + "/"
        return any(link.url.startswith(folder) and link.article >= MIN_ARTICLE_PROBABILITY for link in score_links())
    return is_list_url(url) and not metadata.values(Topic.PUBLISHED)


def is_likely_article(article: Article) -> bool:
    """Whether the page is news and its body was probably found, so that rendering it would add nothing."""
    return article.kind is Kind.NEWS and article.evidence["body"].confidence > _LIKELY_BODY_CONFIDENCE


def links_to_articles(links: Sequence[Link]) -> bool:
    """Whether the page links to enough articles to serve as a list."""
    return _count_article_links(links) >= _MIN_ARTICLE_LINKS


def is_mostly_article_links(links: Sequence[Link]) -> bool:
    """Whether links to articles are so large a share of the page's links that the page is a list."""
    return _count_article_links(links) >= max(_MIN_ARTICLE_LINKS, _MIN_ARTICLE_LINK_SHARE * len(links))


def _count_article_links(links: Sequence[Link]) -> int:
    return sum(link.article >= MIN_ARTICLE_PROBABILITY for link in links)


def _text_probabilities(text: str, title: str | None, models: Models) -> dict[Kind, float]:
    return dict(zip(KINDS, kind_probabilities(models.noise, text, title).tolist(), strict=True))


def _logit(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))
