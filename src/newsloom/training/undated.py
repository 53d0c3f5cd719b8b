"""Makes an undated page from a dated one, to see whether another date is then taken for its own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from newsloom.evaluation.corpus import Row
from newsloom.evaluation.metrics import calendar_days
from newsloom.extraction.by_network import read_article
from newsloom.extraction.fields.values import TIME_ATTRIBUTES, ValueReader
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.metadata import Topic
from newsloom.training.augment import Editor


def without_own_date(row: Row) -> Page:
    """The page less its dated metadata, and less every node that gives its day of publication or of update."""
    page = Page.parse(row.html(), row.url)
    days = calendar_days(row.labels["published"]) | calendar_days(read_article(page, Models()).modified)
    values, graph = ValueReader(page, row.language), page.graph
    dated = [n for n in range(1, len(graph)) if any(days & set(map(str, stamp.days)) for stamp in values.stamps(n))]
    for element in (element for node in dated for element in graph.elements_of(node)):
        for name in set(element.attrs) & set(TIME_ATTRIBUTES):
            del element.attrs[name]
    editor = Editor(page)
    editor.erase_innermost(np.array(dated, int))
    editor.remove_facts("published", "modified")
    facts = tuple(fact for fact in page.source.metadata.facts if fact.topic not in {Topic.PUBLISHED, Topic.MODIFIED})
    return Page(replace(page.source, metadata=replace(page.source.metadata, facts=facts)))
