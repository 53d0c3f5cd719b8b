"""Lists the options for the outlet that an article comes from."""

from __future__ import annotations

import re
from functools import partial

from newsloom.extraction.fields.bylines import UNSPACED_LANGUAGES, has_source_label, is_outlet, plain
from newsloom.extraction.fields.places import Places
from newsloom.extraction.fields.ranking import Ranking
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import (
    Candidate,
    Option,
    common_features,
    is_settled,
    pooled,
    read_candidates,
    with_further_nodes,
)
from newsloom.models.content import Head
from newsloom.page.metadata import Topic
from newsloom.text.languages import vocabulary

_SOURCE_MARKUP = re.compile(r"source|from|origin|media|publisher|laiyuan|author|info")
# A line with more words is a sentence, which may mention an outlet without crediting it.
_MAX_CREDIT_WORDS = 30
# A year, a month and a day.
_MIN_DATELINE_DIGITS = 6


def source_options(ranking: Ranking, values: ValueReader, places: Places) -> list[Option]:
    """Each outlet that may be credited."""
    read = partial(_source_outside_comments, values, places)
    candidates = read_candidates(ranking, Head.SOURCE, read)
    if not is_settled(candidates) and values.language in UNSPACED_LANGUAGES:
        lines = [node for node in places.credit_lines if _may_credit_source(node, values)]
        candidates = with_further_nodes(candidates, ranking, Head.SOURCE, read, [*lines, *values.facts(Topic.SOURCE)])
    elif not candidates:
        candidates = with_further_nodes(candidates, ranking, Head.SOURCE, read, _agency_bylines(values, places))
    pools = pooled(candidates, plain)
    options = []
    for pool in pools:
        features = _features(pool, ranking, values, places)
        is_labelled_dateline = features["has_label"] and places.is_under_headline(pool[0].node)
        options.append(Option(pool[0].node, features, is_stated=bool(is_labelled_dateline)))
    return options


def _agency_bylines(values: ValueReader, places: Places) -> list[int]:
    """The likeliest byline, if it may name a news agency."""
    for node in places.likely_nodes(Head.AUTHOR)[:1]:
        line = places.line_node_of(node)
        text = values.credit_text(line)
        if any(map(text.__contains__, vocabulary(values.language).agencies)):
            return [line]
    return []


def _may_credit_source(line: int, values: ValueReader) -> bool:
    """Whether the line has a label for the source, or is a dateline, where an outlet's name needs none."""
    features = values.page.features
    is_dateline = features.digits.item(line) >= _MIN_DATELINE_DIGITS and features.length.item(line) <= _MAX_CREDIT_WORDS
    return is_dateline or has_source_label(values.credit_text(line), values.language)


def _source_outside_comments(values: ValueReader, places: Places, node: int) -> str | None:
    source = values.source(node)
    if source is None or places.is_in_comments(node):
        return None
    return source


def _features(pool: list[Candidate[str]], ranking: Ranking, values: ValueReader, places: Places) -> dict[str, float]:
    name, node = pool[0].value, pool[0].node
    key = plain(name)
    lines = {places.line_node_of(candidate.node) for candidate in pool}
    line_text = values.credit_text(places.line_node_of(node))
    has_label = any(
        has_source_label(values.credit_text(line), values.language) and values.source(line) == name for line in lines
    )
    is_known_outlet = is_outlet(name, values.language)
    is_beside_time = not has_label and bool(values.times_in(line_text[:200]))
    return common_features(pool, ranking, Head.SOURCE, places) | {
        "has_label": has_label,
        "is_outlet": is_known_outlet,
        "is_bare_word": not has_label and not is_known_outlet,
        "is_beside_time": is_beside_time,
        "is_under_headline": places.is_under_headline(node),
        "is_near_time": places.is_beside(node, Head.PUBLISHED),
        "is_agency_at_byline": values.language not in UNSPACED_LANGUAGES and places.is_beside(node, Head.AUTHOR),
        "is_in_sentence": values.page.features.length.item(node) > _MAX_CREDIT_WORDS,
        "is_declared": key in values.declared_keys(Topic.SOURCE),
        "is_site_name": key in values.declared_keys(Topic.SITE),
        "has_source_markup": bool(_SOURCE_MARKUP.search(places.markup_of(node))),
        "is_chinese": values.language == "zh",
    }
