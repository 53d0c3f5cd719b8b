"""Tells a wall, which is a challenge, consent or error page that stands in another page's place."""

from __future__ import annotations

import hashlib
import re
from functools import cache

from newsloom.messages import Message
from newsloom.reader.fetched_page import FetchedPage
from newsloom.reasons import Reason
from newsloom.records import Article, Kind
from newsloom.text.languages import any_of, every_language
from newsloom.text.tokens import words_of
from newsloom.urls import is_home, url_key

# The longest consent notices have about this many words. A longer text with their phrases is a policy or a report.
_MAX_WALL_WORDS = 300
_MAX_WALL_CHARS = 10 * _MAX_WALL_WORDS
# A challenge that is all script shows at most "One moment, please".
_MAX_EMPTY_PAGE_WORDS = 5
# A wall may name the URL, the time, the visitor's address or a request id.
_VARYING_PART = re.compile(r"[!-~]*[\d/][!-~]*")


def why_walled(requested_url: str, fetched: FetchedPage) -> Message | None:
    """Why the answer says nothing about the page that was asked for, if that shows in this one answer."""
    if is_home(fetched.url) and not is_home(requested_url):
        return Message(Reason.REDIRECTED_HOME)
    article = fetched.article
    if _has_own_content(article):
        return None
    text = article.body
    if article.kind is not Kind.NEWS and len(text) < _MAX_WALL_CHARS:
        # The extractor may well have missed a wall's few words.
        shown = fetched.page.graph.text(0)
        if not article.images and len(words_of(shown[:_MAX_WALL_CHARS])) <= _MAX_EMPTY_PAGE_WORDS:
            return Message(Reason.EMPTY_PAGE)
        text = shown if len(shown) < _MAX_WALL_CHARS and not text else text
    if _has_wall_phrases(article, text):
        return Message(Reason.WALL)
    return None


def why_redirected(requested_url: str, fetched: FetchedPage) -> Message | None:
    """For a page that is not news: if a redirect led to it, as to /consent, it is not the page that was asked for."""
    if url_key(fetched.url) == url_key(requested_url):
        return None
    path = "/" + fetched.url.split("/", 3)[3].partition("?")[0]
    return Message(Reason.REDIRECTED_ELSEWHERE, path=path[:200])


def wall_digest(article: Article) -> str | None:
    """For a page that may be a wall, a hash that is the same wherever that wall stands. None for any other page."""
    # An employer really does post one advert at many URLs.
    if article.kind is Kind.RECRUITMENT or (article.kind is Kind.NEWS and article.published):
        return None
    if _has_own_content(article) and article.published:
        return None
    text = article.body
    # Bulletins differ in nothing but their numbers, so these count in whatever may be news.
    if article.kind is not Kind.NEWS and len(text) < _MAX_WALL_CHARS:
        text = _VARYING_PART.sub("", text)
    parts = [article.title or "", text, *(image.url.partition("?")[0] for image in article.images)]
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=12).hexdigest()


def _has_own_content(article: Article) -> bool:
    """A post that is only a picture may have a cookie banner for its longest text."""
    return bool(article.title and article.published and article.images) and len(article.body) < _MAX_WALL_CHARS // 10


def _has_wall_phrases(article: Article, text: str) -> bool:
    if len(text) > _MAX_WALL_CHARS:
        return False
    # A news brief may quote one such phrase.
    is_dated_news = article.kind is Kind.NEWS and bool(article.published)
    needed = 2 if is_dated_news else 1
    folded = f"{article.title or ''}\n{text}".casefold().replace("’", "'")
    # Looking for plain substrings first is ten times as quick, and nearly every article ends here.
    candidates = [phrase for phrase in every_language().walls if phrase in folded]
    if len(candidates) < needed or len(words_of(text)) > _MAX_WALL_WORDS:
        return False
    return len(set(_wall_phrases().findall(folded))) >= needed


@cache
def _wall_phrases() -> re.Pattern[str]:
    return re.compile(any_of(every_language().walls))
