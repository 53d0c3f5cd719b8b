"""Measures accuracy on labelled pages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from newsloom.errors import InputError
from newsloom.evaluation.corpus import Row
from newsloom.evaluation.metrics import Score, score
from newsloom.extraction.by_network import read_article
from newsloom.extraction.classify import classify_text
from newsloom.extraction.links import group_links, score_links
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Article, Links


def predict(row: Row, models: Models) -> dict[str, Any]:
    """What newsloom makes of the row, under the names of its labels."""
    if "text" in row.labels:
        return {"class": classify_text(row.labels["text"], row.labels.get("title"), models).kind.value}
    html = row.html()
    try:
        page = Page.parse(html, row.url)
    except InputError:
        return {}
    if "article_links" in row.labels and page.source.url:
        return fields_of(group_links(page.source.url, score_links(page, page.source.url, models)))
    return fields_of(read_article(page, models))


def fields_of(found: Article | Links) -> dict[str, Any]:
    """A result under the names of the labels."""
    if isinstance(found, Links):
        return {"article_links": found.articles, "section_links": found.sections, "next_page": found.next_page}
    return found.to_dict() | {"images": [image.url for image in found.images], "class": found.kind.value}


def evaluate(rows: Sequence[Row], models: Models) -> dict[str, Score]:
    """The score of each metric that the rows have labels for."""
    return score([(row.labels, predict(row, models)) for row in rows])


def worst_pages(rows: Sequence[Row], models: Models, limit: int) -> list[dict[str, Any]]:
    """By the sum of what each page's fields fall short of an F1 of 1."""
    pages = []
    for row in rows:
        scores = score([(row.labels, predict(row, models))])
        wrong = {name: round(each.f1, 3) for name, each in scores.items() if each.f1 < 1}
        shortfall = len(wrong) - sum(wrong.values())
        if shortfall:
            pages.append((shortfall, {"page": str(row.path), "url": row.url, "f1": wrong}))
    pages.sort(key=lambda pair: pair[0], reverse=True)
    return [page for _, page in pages[:limit]]
