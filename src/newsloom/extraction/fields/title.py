"""Lists the options for the headline."""

from __future__ import annotations

import re
from functools import partial

from newsloom.extraction.fields.bylines import is_masthead, plain
from newsloom.extraction.fields.places import Places
from newsloom.extraction.fields.ranking import Ranking
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import (
    Candidate,
    Option,
    common_features,
    is_unrivalled,
    pooled,
    read_candidates,
    unrivalled_features,
)
from newsloom.models.content import Head
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole
from newsloom.text.tokens import words_of

_HEADLINE_MARKUP = re.compile(r"title|headline|\btit\b")
_LESSER_MARKUP = re.compile(r"sub|intro|kicker|pre-?title|overline|topline|site|logo")
_LIST_OR_MENU = (TagRole.ITEM | TagRole.NAV).value
# A headline's words recur in the first paragraphs, and those of a site's name do not.
_OPENING_LINES = 4
# Room for an outlet's name with a date. Bytes count a Chinese character as three letters.
_MAX_MASTHEAD_BYTES = 45
# A headline is seldom further above its body.
_MAX_LINES_ABOVE_BODY = 15


def title_options(ranking: Ranking, values: ValueReader, places: Places) -> list[Option]:
    """Each text that may be the headline."""
    candidates = read_candidates(ranking, Head.TITLE, partial(_headline_in, values))
    pools = pooled(candidates or read_candidates(ranking, Head.TITLE, values.title), plain)
    if is_unrivalled(pools):
        best = _preferred(pools[0], values)
        is_declared = any(best.value in title for title in values.declared(Topic.TITLE))
        return [Option(best.node, unrivalled_features(pools[0]) | {"is_unrivalled_as_declared": is_declared})]
    opening = _opening_words(values)
    options = []
    for pool in pools:
        best = _preferred(pool, values)
        features = common_features(pool, ranking, Head.TITLE, places)
        features |= _text_features(best.value, values, opening)
        if not values.is_metadata(best.node):
            features |= _markup_features(best, values, places)
        options.append(Option(best.node, features))
    return options


def _preferred(pool: list[Candidate[str]], values: ValueReader) -> Candidate[str]:
    """What the page shows goes before what it declares, which is often cut short or set in another case."""
    return min(pool, key=lambda candidate: values.is_metadata(candidate.node))


def _headline_in(values: ValueReader, node: int) -> str | None:
    """The node's text, unless it is the outlet's name, which some sites give as the title of every page."""
    title = values.title(node)
    if len(title.encode()) > _MAX_MASTHEAD_BYTES or values.page.graph.roles.item(node) & TagRole.H1.value:
        return title
    if values.topic_of(node) is Topic.SITE or is_masthead(title, values.language):
        return None
    return title


def _opening_words(values: ValueReader) -> set[str]:
    graph = values.page.graph
    nodes = graph.line_nodes[values.body_lines[:_OPENING_LINES]].tolist()
    return set(words_of(" ".join(map(graph.text, nodes))))


def _text_features(title: str, values: ValueReader, opening: set[str]) -> dict[str, float]:
    key = plain(title)
    declared = values.declared_keys(Topic.TITLE)
    words = set(words_of(title))
    return {
        "is_declared": key in declared,
        "is_site_name": values.is_site_name(title),
        "share_not_in_body": len(words - opening) / max(len(words), 1),
    }


def _markup_features(shown: Candidate[str], values: ValueReader, places: Places) -> dict[str, float]:
    graph = values.page.graph
    roles = graph.roles.item(shown.node)
    markup = places.markup_of(shown.node)
    return {
        "is_shown": 1.0,
        "is_heading": bool(roles & TagRole.HEADING.value),
        "is_in_list_or_menu": bool(roles & _LIST_OR_MENU),
        "is_part_of_line": places.line_node_of(shown.node) < shown.node,
        "has_headline_markup": bool(_HEADLINE_MARKUP.search(markup)),
        "has_lesser_markup": bool(_LESSER_MARKUP.search(markup)),
        "is_just_above_body": 0 < places.lines_before_body(shown.node) <= _MAX_LINES_ABOVE_BODY,
    }
