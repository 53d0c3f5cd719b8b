"""The ways in which a page gets its labels: by selectors, by its site's template, or by its URL."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from newsloom.errors import InputError
from newsloom.extraction.fields.stamp import Stamp
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import FIELDS
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.arrays import ints
from newsloom.records import Supplier
from newsloom.store import Store
from newsloom.templates.apply import apply_layout
from newsloom.templates.matching import field_nodes, select_all
from newsloom.templates.read import read_page
from newsloom.templates.schema import Layout, Selectors, check_selectors
from newsloom.urls import resolve, site_of

Labels = dict[str, Any]


class Teacher(ABC):
    """One way of labelling pages."""

    way = "selectors"
    """What a row says that it was labelled by."""
    wanted: Sequence[str] = ()
    """The labels that every page should get."""

    @abstractmethod
    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        """`name` is the page's URL or its file's. `is_news` is how it is stored."""


class ByFields(Teacher):
    """A field whose selector gives nothing is left unknown, since the selector may be what is wrong."""

    def __init__(self, selectors: Mapping[str, list[str]]) -> None:
        self.layout = replace(Layout.from_dict({"body": "*", **selectors}), body=tuple(selectors.get("body", ())))
        self.wanted = [name for name in (*FIELDS, "body") if name in selectors]

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        labels: Labels = {}
        if self.layout.body:
            without_fields = replace(self.layout, fields=dict.fromkeys(FIELDS, ()))
            draft = apply_layout(page.source, without_fields, Models(), None)
            if draft is not None:
                labels["body"] = draft.article.body
        values = ValueReader.for_body(page, body_lines=ints([]), fetched_at=None)
        for field, selectors in self.layout.fields.items():
            nodes = field_nodes(values, field, selectors)
            if field == "authors" and nodes:
                labels[field] = list(dict.fromkeys(each for node in nodes for each in values.names(node)))
            elif nodes:
                value = values.value(field, nodes[0])
                labels[field] = value.isoformat() if isinstance(value, Stamp) else value
        return labels


class ByTemplate(Teacher):
    """Only what the template itself supplies, and nothing that it leaves to the network."""

    way = "template"

    def __init__(self, store: Store, site: str | None) -> None:
        self._store = store
        self._site = site

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        site = self._site
        if not site and page.source.url:
            site = site_of(page.source.url)
        if not site:
            raise InputError("{name} names no address, so its site's template is unknown; give --url", name=name)
        article = read_page(page, Models(), self._store.templates.find(site).template, None)
        values = article.to_dict()
        supplied = [field for field, evidence in article.evidence.items() if evidence.supplier is Supplier.TEMPLATE]
        return {field: values[field] for field in supplied if field in (*FIELDS, "body")}


class ByLinks(Teacher):
    """A selector may match the links, or boxes that hold them. Every other link is then neither."""

    wanted = ("article_links",)

    def __init__(self, articles: Selectors, sections: Selectors) -> None:
        check_selectors([*articles, *sections])
        self._articles = articles
        self._sections = sections

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        articles = _urls_of(page, self._articles)
        if not articles:
            return {}
        sections = [url for url in _urls_of(page, self._sections) if url not in articles]
        return {"article_links": articles, "section_links": sections}


class ByClass(Teacher):
    """Labels pages as news or noise, by patterns of their URLs or by how a user's review left them."""

    def __init__(self, news: Sequence[str], noise: Sequence[str], reviewed: bool) -> None:
        self._patterns = {"other_noise": noise, "news": news}
        self._reviewed = reviewed
        self.way = "review" if reviewed else "pattern"

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        for kind, patterns in self._patterns.items():
            # Only * is special, since URLs have ? and [ of their own.
            if any(re.search(".*".join(map(re.escape, pattern.split("*"))), name) for pattern in patterns):
                return {"class": kind}
        if not self._reviewed:
            return {}
        return {"class": "news" if is_news else "other_noise"}


def _urls_of(page: Page, selectors: Selectors) -> list[str]:
    urls = []
    for element in select_all(page.source.root, selectors):
        for link in [element.closest("a"), *element.select("a")]:
            href = link.attr("href") if link else None
            if href:
                urls.append(resolve(href, page.source.base))
    return [url for url in dict.fromkeys(urls) if url]
