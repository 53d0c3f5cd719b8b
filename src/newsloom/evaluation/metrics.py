"""The accuracy measures. Body F1 is the 4-token shingle measure of Zyte's article extraction benchmark."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean
from typing import Any
from urllib.parse import unquote, urlsplit

from newsloom.page.words import UNSPACED

Fields = Mapping[str, Any]
SHINGLE = 4
_TOKEN = re.compile(f"[{UNSPACED}]|[^\\W{UNSPACED}]+")


@dataclass(frozen=True)
class Tally:
    """One page's counts: the true positives, the labelled values and the predicted values."""

    right: int
    wanted: int
    given: int


@dataclass(frozen=True)
class Score:
    f1: float
    precision: float
    recall: float
    pages: int


def tokens(text: str | None) -> list[str]:
    """The words, with each character of an unspaced script as one."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text or ""))


def squashed(text: str | None) -> str:
    """The text without case, spaces or punctuation."""
    return "".join(tokens(text)).casefold()


def shingles(words: Sequence[str]) -> list[tuple[str, ...]]:
    """Each run of four words. A shorter text is one shingle."""
    if 0 < len(words) < SHINGLE:
        return [tuple(words)]
    return list(zip(*(words[shift:] for shift in range(SHINGLE)), strict=False))


def comparable(url: str) -> str:
    """A URL as it is scored. Deliberately not the crawl's own key, so that changing that cannot move a score."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    pairs = sorted(pair for pair in parts.query.split("&") if pair and not pair.startswith("utm_"))
    return unquote(parts.netloc.lower().removeprefix("www.") + parts.path.rstrip("/") + "?" + "&".join(pairs))


def image_name(url: str) -> str:
    """The file's name without its extension, which is the same on every host that serves it."""
    return comparable(url).partition("?")[0].rpartition("/")[2].rsplit(".", 1)[0]


def calendar_days(stamp: str | None) -> set[str]:
    """The day as written and, if the time has a zone, the day in UTC."""
    if not stamp:
        return set()
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return {stamp[:10]}
    return {stamp[:10], str(moment.astimezone(UTC).date()) if moment.tzinfo else stamp[:10]}


def _tally(wanted: Iterable[Hashable], given: Iterable[Hashable]) -> Tally:
    truth, guess = Counter(wanted), Counter(given)
    return Tally((truth & guess).total(), truth.total(), guess.total())


def _body(labels: Fields, found: Fields) -> Tally:
    def counted(text: str | None) -> list[tuple[str, ...]]:
        joined = " ".join(tokens(text))
        for passage in labels.get("optional", ()):
            joined = joined.replace(" ".join(tokens(passage)), "", 1)
        return shingles(joined.split())

    return _tally(counted(labels["body"]), counted(found.get("body")))


def _snippets(labels: Fields, found: Fields) -> Tally:
    body = squashed(found.get("body"))
    right = sum(squashed(text) in body for text in labels["with"])
    wrong = sum(squashed(text) in body for text in labels.get("without", ()))
    return Tally(right, len(labels["with"]), right + wrong)


def _published(labels: Fields, found: Fields) -> Tally:
    truth, guess = calendar_days(labels["published"]), calendar_days(found.get("published"))
    return Tally(bool(truth & guess), bool(truth), bool(guess))


def _values(field: str, form: Callable[[str], str], unscored: Sequence[str] = ()) -> Callable[[Fields, Fields], Tally]:
    def compare(labels: Fields, found: Fields) -> Tally:
        def values(value: str | Sequence[str] | None) -> set[str]:
            if isinstance(value, str):
                return {form(value)} - {""}
            return set(map(form, value or ()))

        ignored = {value for key in unscored for value in values(labels.get(key))}
        return _tally(values(labels[field]) - ignored, values(found.get(field)) - ignored)

    return compare


def _images(labels: Fields, found: Fields) -> Tally:
    first_size = {image_name(url): image_name(urls[0]) for urls in labels.get("image_variants", ()) for url in urls}

    def name(url: str) -> str:
        return first_size.get(image_name(url), image_name(url))

    return _values("images", name, ["ignore_images"])(labels, found)


def _class(news: bool) -> Callable[[Fields, Fields], Tally]:
    def compare(labels: Fields, found: Fields) -> Tally:
        truth = (labels["class"] == "news") == news
        guess = found.get("class") is not None and (found["class"] == "news") == news
        return Tally(truth and guess, truth, guess)

    return compare


@dataclass(frozen=True)
class Metric:
    label: str
    field: str
    compare: Callable[[Fields, Fields], Tally]


_UNSCORED_LINKS = ("ignore_links", "next_links")
METRICS = {
    "body": Metric("body", "body", _body),
    "snippets": Metric("with", "body", _snippets),
    "published": Metric("published", "published", _published),
    **{name: Metric(name, name, _values(name, squashed)) for name in ("title", "authors", "source")},
    "images": Metric("images", "images", _images),
    "next_page": Metric("next_page", "next_page", _values("next_page", comparable)),
    **{n: Metric(n, n, _values(n, comparable, _UNSCORED_LINKS)) for n in ("article_links", "section_links")},
    "news": Metric("class", "class", _class(news=True)),
    "noise": Metric("class", "class", _class(news=False)),
}


def summarise(tallies: Sequence[Tally]) -> Score:
    """Precision and recall are means over pages, so that a long page counts no more than a short one."""
    precision = fmean([tally.right / tally.given for tally in tallies if tally.given] or [1])
    recall = fmean([tally.right / tally.wanted for tally in tallies if tally.wanted] or [1])
    return Score(2 * precision * recall / (precision + recall or 1), precision, recall, len(tallies))


def score(pages: Sequence[tuple[Fields, Fields]]) -> dict[str, Score]:
    """Scores (labels, prediction) pairs, on each metric that some page has both a label and a prediction for."""
    predicted = {field for _, found in pages for field in found}
    tallies = {
        name: [metric.compare(labels, found) for labels, found in pages if metric.label in labels]
        for name, metric in METRICS.items()
        if metric.field in predicted
    }
    return {name: summarise(each) for name, each in tallies.items() if each}
