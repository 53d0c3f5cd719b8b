"""The labels that selectors give for one page."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from newsloom.addresses import resolve
from newsloom.extraction.clusters import Body
from newsloom.extraction.draft import values_of
from newsloom.extraction.selecting import field_elements, nodes_with_values, select_article, selected
from newsloom.extraction.templated import first_fit
from newsloom.extraction.times import Stamp
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.arrays import ints
from newsloom.records import Supplier
from newsloom.templates import FIELDS, Layout, Selectors, Template

Labels = dict[str, Any]


def story_labels(page: Page, layout: Layout, models: Models) -> Labels:
    """A field whose selector gives nothing is left unknown, since the selector may be what is wrong."""
    without_fields = replace(layout, fields=dict.fromkeys(FIELDS, ()))
    draft = select_article(page.source, without_fields, models, None) if layout.body else None
    labels: Labels = {"body": draft.article.body} if draft else {}
    values = values_of(page, Body(ints([]), 0), None)
    for name, selectors in layout.fields.items():
        nodes = nodes_with_values(values, name, page.graph, field_elements(page.source, name, selectors))
        if name == "authors" and nodes:
            labels[name] = list(dict.fromkeys(each for node in nodes for each in values.names(node)))
        elif nodes:
            value = values.value(name, nodes[0])
            labels[name] = value.isoformat() if isinstance(value, Stamp) else value
    return labels


def template_labels(page: Page, template: Template, models: Models) -> Labels:
    """Only what the template itself supplies, and nothing that it leaves to the network."""
    if (draft := first_fit(page.source, template, models, None)[1]) is None:
        return {}
    fields, evidence = draft.article.to_dict(), draft.article.evidence
    return {name: fields[name] for name in evidence if evidence[name].supplier is Supplier.TEMPLATE}


def link_labels(page: Page, stories: Selectors, sections: Selectors) -> Labels:
    """A selector may match the links, or boxes that hold them. Every other link is then neither."""

    def urls(selectors: Selectors) -> list[str]:
        links = (
            link for each in selected(page.source.root, selectors) for link in [each.closest("a"), *each.select("a")]
        )
        found = (resolve(href, page.source.base) for link in links if link and (href := link.attr("href")))
        return list(dict.fromkeys(filter(None, found)))

    if not (named := urls(stories)):
        return {}
    return {"article_links": named, "section_links": [url for url in urls(sections) if url not in named]}
