"""Decides whether a text or a page is news. Every such verdict is made in this file.

- `classify_text` judges a text alone.
- `classify_page` judges an extracted article, with what the page's structure and markup say.
- `classify_templated_page` does so for an article that a template has read.
- `why_not_news`, `is_surely_article` and `is_list_by_url` judge a page in a crawl, which knows how it came there.
- `with_second_opinion` adds the word of a user's encoder to a verdict that `is_doubtful`.
- `accept_as_news` records that a crawl or a user has overruled the classifier.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from newsloom.extraction.links import MIN_ARTICLE_PROBABILITY, Link
from newsloom.extraction.page_names import (
    has_date_folder,
    is_in_other_folder,
    is_named_attachment,
    is_named_forum_thread,
    is_named_live_blog,
    read_page_name,
)
from newsloom.models import Models
from newsloom.models.noise import KINDS, kind_probabilities, own_logit
from newsloom.page.document import Source
from newsloom.page.metadata import Metadata, Topic
from newsloom.reasons import Reason
from newsloom.records import Article, BlockKind, Evidence, Kind, Supplier, Verdict
from newsloom.urls import is_home, is_later_page, url_pattern
from newsloom.urls.lists import is_day_url, is_list_url

_NOISE_KINDS = tuple(kind for kind in KINDS if kind is not Kind.NEWS)

# The weights of the witnesses in `classify_page`, chosen on the dev split.
_TEXT_WEIGHT = 0.6
_DATE_LOGIT = 1.5
_NEWS_THRESHOLD_LOGIT = 4.0
# A blog's lists have the markup and the words of its articles, so those two can do more against a page than for it.
_MAX_SUPPORTING_LOGIT = 2.0
# Documentation and forum threads are built like articles and read like them. In train and dev, those that passed for
# news did so by less than this. It comes off before the limit above, so a newspaper's "Forum" section loses little.
_OTHER_GENRE_LOGIT = -2.5
# A page that fits its site's template is built like an article.
_TEMPLATED_ARTICLE_PROBABILITY = 0.99
# A live blog is built like a list of dated entries, so its name speaks for its structure.
_LIVE_BLOG_ARTICLE_PROBABILITY = 0.99
# Imprints and privacy notices are built like articles, and often dated. This is past _CERTAIN_NOISE_CONFIDENCE.
_SERVICE_PAGE_LOGIT = -5.0
# A short imprint has few words that the text model knows, so the model's lean to news carries it past one half.
_CLEAR_NEWS_PROBABILITY = 0.8
# Keeps `math.exp` from overflowing.
_MAX_LOGIT = 50

# A page that a list or feed vouches for is rejected only if the classifier is all but certain.
_CERTAIN_NOISE_CONFIDENCE = 0.98
# An undated page has less to speak for it, even where its URL pattern has given articles.
_SURE_NOISE_CONFIDENCE = 0.9
# A section that is stored as an article is never read again, so that takes a high confidence.
_SURE_ARTICLE_CONFIDENCE = 0.9
# A caption or a line of introduction, beside the picture or the embed that is the article.
_MAX_CAPTION_CHARS = 200
# A caption, and a theme's lines such as "Published in" and "Leave a reply".
_MAX_ATTACHMENT_CHARS = 400
# The network gives 0.1 to 0.25 to a post without text, and less than this to most lists.
_MIN_MEDIA_POST_PROBABILITY = 0.05
# On search and tag pages with few entries, the headline or the date stays at 0.5 to 0.65.
_MIN_MEDIA_POST_FIELD_CONFIDENCE = 0.7
# Short of _SURE_ARTICLE_CONFIDENCE, so that a section is never stored as an article on this ground.
_MEDIA_POST_LOGIT = 1.0
# Below this, the body is more likely wrong than right.
_LIKELY_BODY_CONFIDENCE = 0.5
# The date line or a menu that is taken for the body of a post without text mostly stays below this.
_GUESS_CONFIDENCE = 0.1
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
    has_proven_pattern: bool = False
    """Whether the site's other URLs of its pattern have nearly all been articles."""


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


def classify_page(
    article: Article, source: Source, article_probability: float, markup_logit: float | None, models: Models
) -> Verdict:
    """Adds up the logits of the page's structure, its markup and its text, and counts a date in favour.

    A headline and a date with only a picture or an embed is news. An attachment page is not, and nor is a page that is
    named like an imprint, if its text agrees or its name is unmistakable. Only a user's own labels outweigh these.
    `markup_logit` is None where a template vouches for the markup.
    """
    body = article.body
    is_media_post = _is_media_post(article) and bool(article.published)
    if not body and not is_media_post:
        return Verdict(Kind.OTHER, 1.0)
    by_text = _text_probabilities(body, article.title, models)
    reads_like_news = by_text[Kind.NEWS] >= 0.5
    is_built_otherwise = article_probability < _LIVE_BLOG_ARTICLE_PROBABILITY
    if is_built_otherwise and reads_like_news and article.published and is_named_live_blog(article.title, source.url):
        article_probability = _LIVE_BLOG_ARTICLE_PROBABILITY

    logit = _logit(article_probability) - _NEWS_THRESHOLD_LOGIT
    if markup_logit is not None:
        if _looks_like_other_genre(article, source):
            markup_logit += _OTHER_GENRE_LOGIT
        logit += min(markup_logit, _MAX_SUPPORTING_LOGIT)
    logit += min(_TEXT_WEIGHT * _logit(by_text[Kind.NEWS]), _MAX_SUPPORTING_LOGIT)
    if article.published:
        logit += _DATE_LOGIT
    if is_media_post and reads_like_news and _may_be_post(article, article_probability):
        logit = max(logit, _MEDIA_POST_LOGIT)
    named_kind = _kind_by_name(article, source, by_text[Kind.NEWS] >= _CLEAR_NEWS_PROBABILITY)
    if named_kind:
        logit = min(logit, _SERVICE_PAGE_LOGIT)
    logit += own_logit(models.noise, body, article.title)

    news_probability = _sigmoid(logit)
    if news_probability >= 0.5:
        return Verdict(Kind.NEWS, news_probability)
    if named_kind:
        return Verdict(named_kind, 1 - news_probability)
    if reads_like_news:
        # The text reads like news, but the page is not built like an article: a list, say.
        return Verdict(Kind.OTHER, 1 - news_probability)
    return Verdict(max(_NOISE_KINDS, key=by_text.__getitem__), 1 - news_probability)


def classify_templated_page(article: Article, source: Source, models: Models) -> Article:
    """The article with its kind, where a template has read it. Its text may still be a job advert's."""
    return with_verdict(article, classify_page(article, source, _TEMPLATED_ARTICLE_PROBABILITY, None, models))


def is_doubtful(article: Article) -> bool:
    """Whether the verdict on a page with a text is unsure enough to be worth an encoder's time."""
    evidence = article.evidence.get("kind")
    return evidence is not None and evidence.confidence < _SURE_ARTICLE_CONFIDENCE and bool(article.body)


def with_second_opinion(article: Article, probabilities: Sequence[float]) -> Article:
    """A copy whose verdict also counts an encoder's probability for each of `KINDS`.

    The encoder sees only the text, so it too can do more against a page than for it.
    """
    by_encoder = dict(zip(KINDS, probabilities, strict=True))
    logit = _logit(article.evidence["kind"].confidence)
    if article.kind is not Kind.NEWS:
        logit = -logit
    news_probability = _sigmoid(logit + min(_logit(by_encoder[Kind.NEWS]), _MAX_SUPPORTING_LOGIT))
    if news_probability >= 0.5:
        return with_verdict(article, Verdict(Kind.NEWS, news_probability))
    kind = article.kind
    if by_encoder[Kind.NEWS] < 0.5:
        kind = max(_NOISE_KINDS, key=by_encoder.__getitem__)
    return with_verdict(article, Verdict(kind, 1 - news_probability))


def without_guessed_text(article: Article) -> Article:
    """A post that is only a picture or an embed has no text, so a line that was taken for want of one is left out."""
    if article.kind is not Kind.NEWS or not _is_media_post(article) or _body_confidence(article) >= _GUESS_CONFIDENCE:
        return article
    return replace(article, blocks=tuple(block for block in article.blocks if block.kind is BlockKind.PICTURE))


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

    A page that a list or a feed names as an article has the benefit of the doubt, unless it is a list itself. It must
    be dated, or have a URL pattern that has given articles.
    """
    if is_home(url):
        return Rejection.HOME_PAGE
    if _lies_below_its_article(url, article, score_links):
        return Rejection.OTHER
    rejection = Rejection.of_kind(article.kind)
    if rejection is None or not referral.is_named_as_article:
        return rejection
    # Without a text the classifier has next to nothing to go by.
    is_dated = bool(article.published) or referral.is_dated_by_feed
    if is_dated and not article.body and (_is_media_post(article) or _is_bare_post(article, referral)):
        return None
    if not article.body or article.evidence["kind"].confidence >= _confidence_to_reject(article, referral):
        return rejection
    if _body_confidence(article) < _LIKELY_BODY_CONFIDENCE and is_mostly_article_links(score_links()):
        return rejection
    return None


def is_surely_article(url: str, article: Article, score_links: LinkScorer, *, has_proven_pattern: bool = False) -> bool:
    """Whether a page that was fetched as a list is an article after all. Its URL or its body must be an article's."""
    if article.kind is not Kind.NEWS or not article.published:
        return False
    if has_proven_pattern and _has_number_or_slug(url):
        return True
    if article.evidence["kind"].confidence < _SURE_ARTICLE_CONFIDENCE:
        return False
    if _has_number_or_slug(url):
        return True
    has_sure_body = _body_confidence(article) >= _SURE_ARTICLE_CONFIDENCE
    return has_sure_body and not is_mostly_article_links(score_links())


def is_list_by_url(url: str, metadata: Metadata, score_links: LinkScorer) -> bool:
    """Whether it is the page of a tag, a month or the like. With one entry, that is built just like an article."""
    if is_day_url(url):
        folder = url.removesuffix("index.html").rstrip("/") + "/"
        return any(link.url.startswith(folder) and link.article >= MIN_ARTICLE_PROBABILITY for link in score_links())
    return is_list_url(url) and not metadata.values(Topic.PUBLISHED)


def is_likely_article(article: Article) -> bool:
    """Whether the page is news and its body was probably found, so that rendering it would add nothing."""
    return article.kind is Kind.NEWS and _body_confidence(article) > _LIKELY_BODY_CONFIDENCE


def links_to_articles(links: Sequence[Link]) -> bool:
    """Whether the page links to enough articles to serve as a list."""
    return _count_article_links(links) >= _MIN_ARTICLE_LINKS


def is_mostly_article_links(links: Sequence[Link]) -> bool:
    """Whether links to articles are so large a share of the page's links that the page is a list."""
    return _count_article_links(links) >= max(_MIN_ARTICLE_LINKS, _MIN_ARTICLE_LINK_SHARE * len(links))


def _looks_like_other_genre(article: Article, source: Source) -> bool:
    """Whether there is a sign of documentation, a forum or an offer. Code is one, on a page with no date or byline."""
    if is_named_forum_thread(source):
        return True
    is_credited = article.published or article.authors or article.source
    is_bare_code = not is_credited and any(block.kind is BlockKind.CODE for block in article.blocks)
    return (is_bare_code or is_in_other_folder(source.url)) and not has_date_folder(source.url)


def _is_media_post(article: Article) -> bool:
    has_media = bool(article.images or article.embeds)
    return has_media and bool(article.title) and len(article.body) <= _MAX_CAPTION_CHARS


def _is_bare_post(article: Article, referral: Referral) -> bool:
    """Whether a headline and a sure date stand at an article's URL. Its picture or player may have been lost."""
    published = article.evidence.get("published")
    is_surely_dated = published is not None and published.confidence >= _SURE_ARTICLE_CONFIDENCE
    return referral.has_proven_pattern and bool(article.title) and is_surely_dated


def _may_be_post(article: Article, article_probability: float) -> bool:
    """A list of pictures has a heading, a date and no text too."""
    if article.url and (is_home(article.url) or is_list_url(article.url)):
        return False
    evidence = [article.evidence[field] for field in ("title", "published") if field in article.evidence]
    has_sure_fields = all(each.confidence >= _MIN_MEDIA_POST_FIELD_CONFIDENCE for each in evidence)
    return has_sure_fields and article_probability >= _MIN_MEDIA_POST_PROBABILITY


def _kind_by_name(article: Article, source: Source, reads_like_news: bool) -> Kind | None:
    """The kind of noise that the page is by what it is called; None if its name says nothing against it."""
    if len(article.body) <= _MAX_ATTACHMENT_CHARS and is_named_attachment(source):
        return Kind.OTHER
    name = read_page_name(article.title, source, reads_like_news=reads_like_news)
    return name.kind if name.is_unmistakable or not reads_like_news else None


def _lies_below_its_article(url: str, article: Article, score_links: LinkScorer) -> bool:
    """Whether it is an attachment page: next to no text, at a URL just below that of an article that it links to."""
    if len(article.body) > _MAX_ATTACHMENT_CHARS:
        return False
    parent = url.partition("?")[0].removesuffix("/index.html").rstrip("/").rpartition("/")[0]
    # Above /123/headline is the article's own short link, and above /2024/06/headline a month.
    may_be_article = _has_number_or_slug(parent) and not parent.rpartition("/")[2].isdigit()
    if not may_be_article or is_list_url(parent) or is_later_page(url, parent):
        return False
    articles = (link.url for link in score_links() if link.article >= MIN_ARTICLE_PROBABILITY)
    return any(other.removesuffix("/index.html").rstrip("/") == parent for other in articles)


def _confidence_to_reject(article: Article, referral: Referral) -> float:
    """How sure the classifier must be against a page that was named as an article."""
    if article.published or referral.is_dated_by_feed:
        return _CERTAIN_NOISE_CONFIDENCE
    if referral.has_proven_pattern:
        return _SURE_NOISE_CONFIDENCE
    return 0


def _body_confidence(article: Article) -> float:
    evidence = article.evidence.get("body")
    return evidence.confidence if evidence else 0


def _has_number_or_slug(url: str) -> bool:
    path_pattern = url_pattern(url).partition("/")[2]
    return "0" in path_pattern or "*" in path_pattern


def _count_article_links(links: Sequence[Link]) -> int:
    return sum(link.article >= MIN_ARTICLE_PROBABILITY for link in links)


def _text_probabilities(text: str, title: str | None, models: Models) -> dict[Kind, float]:
    return dict(zip(KINDS, kind_probabilities(models.noise, text, title).tolist(), strict=True))


def _logit(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, _MAX_LOGIT)))
