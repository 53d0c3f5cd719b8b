"""What can be said of a field's value without knowing the right one: whether it equals another, and is believable."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

from newsloom.extraction.fields.bylines import plain
from newsloom.extraction.fields.stamp import Exactness, Stamp
from newsloom.extraction.fields.values import ValueReader
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.metadata import Topic
from newsloom.templates.credits import CREDIT_CUES
from newsloom.templates.matching import TOPICS

_CATEGORY_LINK = 'a[rel~=category],a[href*="/categor"]'
_FILING_LINKS = f'{_CATEGORY_LINK},a[rel~=tag],a[href*="/tag/"],a[href*="/tags/"],nav a'

# A site's menus and labels are tried on each of its pages.
_plain = lru_cache(maxsize=1024)(plain)


def agrees(field: str, one: object, other: object) -> bool:
    """Whether two values of a field are the same but for case, punctuation, order and the time of day."""
    return key_of(field, one) == key_of(field, other)


def key_of(field: str, value: object) -> Hashable:
    """The value in a form for comparing; None if there is none."""
    if not value:
        return None
    if isinstance(value, Stamp):
        return value.day.isoformat()
    if field == "published":
        return str(value)[: len("2024-05-14")]
    if isinstance(value, list | tuple):
        return frozenset(map(_plain, value))
    return _plain(str(value))


def exactness_of(published: str) -> Exactness:
    """Of a time as an article has it."""
    clock = published.partition("T")[2]
    if not clock:
        return Exactness.DAY
    return Exactness.ZONED_TIME if "+" in clock or "-" in clock else Exactness.LOCAL_TIME


def is_plausible(field: str, node: int, values: ValueReader) -> bool:
    """False for a credit that is really what the article is filed under, such as "News" or "Uncategorized"."""
    if field not in CREDIT_CUES or values.is_metadata(node):
        return True
    if values.page.graph.holder_of(node).closest(_CATEGORY_LINK):
        return False
    if has_cue(field, node, values):
        return True
    return _filing_labels(values.page.source).isdisjoint(_names_in(values.value(field, node)))


def has_cue(field: str, node: int, values: ValueReader) -> bool:
    """Whether the node's line has a word that announces this credit."""
    cues = values.page.features.cues
    line_node = line_node_of(values.page.graph, node)
    return any(cues[cue].item(line_node) > 0 for cue in CREDIT_CUES.get(field, ()))


def line_node_of(graph: Graph, node: int) -> int:
    """The node of the line in which this node begins."""
    line = graph.outline.atom_line.item(graph.start.item(node))
    return int(graph.line_nodes.item(line))


def is_declared(field: str, value: object, values: ValueReader) -> bool:
    """Whether the page's metadata has the value."""
    if not value:
        return False
    if field == "published":
        days = {day.isoformat() for stamp in values.declared_stamps(Topic.PUBLISHED) for day in stamp.days}
        return key_of(field, value) in days
    declared = plain(" ".join(values.page.source.metadata.values(TOPICS[field])))
    return all(name in declared for name in _names_in(value))


def _names_in(value: object) -> list[str]:
    return list(map(_plain, value)) if isinstance(value, list | tuple) else [_plain(str(value))]


def _filing_labels(source: Source) -> set[str]:
    return {_plain(source.metadata.section or ""), *(_plain(link.text) for link in source.root.select(_FILING_LINKS))}
