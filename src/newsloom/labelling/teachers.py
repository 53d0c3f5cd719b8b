"""The ways in which a page gets its labels: by selectors, by its site's template, or by its address."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from newsloom.errors import InputError
from newsloom.extraction.assemble import values_of
from newsloom.extraction.body.clusters import Body
from newsloom.extraction.fields.times import Stamp
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.arrays import ints
from newsloom.records import Supplier
from newsloom.store import Store
from newsloom.templates.apply import field_elements, nodes_with_values, select_article, selected
from newsloom.templates.schema import FIELDS, Layout, Selectors
from newsloom.templates.verify import first_fit
from newsloom.urls import resolve, site_of

Labels = dict[str, Any]


class Teacher(ABC):
    way = "selectors"
    """What a row says that it was labelled by."""
    wanted: Sequence[str] = ()
    """The labels that every page should get."""

    @abstractmethod
    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        """`name` is the page's address or its file's. `is_news` is how it is stored."""


class ByFields(Teacher):
    """A field whose selector gives nothing is left unknown, since the selector may be what is wrong."""

    def __init__(self, selectors: Mapping[str, list[str]]) -> None:
        self.layout = replace(Layout.from_dict({"body": "*", **selectors}), body=tuple(selectors.get("body", ())))
        self.wanted = [name for name in (*FIELDS, "body") if name in selectors]

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        without_fields = replace(self.layout, fields=dict.fromkeys(FIELDS, ()))
        draft = select_article(page.source, without_fields, Models(), None) if self.layout.body else None
        labels: Labels = {"body": draft.article.body} if draft else {}
        values = values_of(page, Body(ints([]), 0), None)
        for field, selectors in self.layout.fields.items():
            nodes = nodes_with_values(values, field, page.graph, field_elements(page.source, field, selectors))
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
        self._store, self._site = store, site

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        if not (site := self._site or (page.source.url and site_of(page.source.url))):
            raise InputError("{name} names no address, so its site's template is unknown; give --url", name=name)
        if (draft := first_fit(page.source, self._store.templates.find(site).template, Models(), None)[1]) is None:
            return {}
        fields, evidence = draft.article.to_dict(), draft.article.evidence
        return {field: fields[field] for field in evidence if evidence[field].supplier is Supplier.TEMPLATE}


class ByLinks(Teacher):
    """A selector may match the links, or boxes that hold them. Every other link is then neither."""

    wanted = ("article_links",)

    def __init__(self, stories: Selectors, sections: Selectors) -> None:
        Layout.from_dict({"body": [*stories, *sections]})  # refuses a selector that is not valid
        self._articles_of, self._sections = stories, sections

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        if not (named := _urls_of(page, self._articles_of)):
            return {}
        sections = [url for url in _urls_of(page, self._sections) if url not in named]
        return {"article_links": named, "section_links": sections}


class ByClass(Teacher):
    def __init__(self, news: Sequence[str], noise: Sequence[str], reviewed: bool) -> None:
        self._patterns, self._reviewed = {"other_noise": noise, "news": news}, reviewed
        self.way = "review" if reviewed else "pattern"

    def labels(self, page: Page, name: str, is_news: bool) -> Labels:
        for kind, patterns in self._patterns.items():
            # Only * is special, since addresses have ? and [ of their own.
            if any(re.search(".*".join(map(re.escape, pattern.split("*"))), name) for pattern in patterns):
                return {"class": kind}
        return {"class": "news" if is_news else "other_noise"} if self._reviewed else {}


def _urls_of(page: Page, selectors: Selectors) -> list[str]:
    links = (link for each in selected(page.source.root, selectors) for link in [each.closest("a"), *each.select("a")])
    found = (resolve(href, page.source.base) for link in links if link and (href := link.attr("href")))
    return list(dict.fromkeys(filter(None, found)))
