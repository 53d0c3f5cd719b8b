"""Lists the options for the byline, and reads the authors from it and from their co-authors' bylines."""

from __future__ import annotations

import re
from functools import partial

from newsloom.extraction.fields.bylines import (
    UNSPACED_LANGUAGES,
    ends_list_of_names,
    has_byline_label,
    has_conjunction,
    is_outlet,
    plain,
    read_names,
)
from newsloom.extraction.fields.places import Places
from newsloom.extraction.fields.ranking import Ranking
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import (
    Candidate,
    Option,
    common_features,
    is_settled,
    is_unrivalled,
    pooled,
    read_candidates,
    unrivalled_features,
    with_further_nodes,
)
from newsloom.extraction.selection import SelectedField
from newsloom.models.content import Head
from newsloom.page import Page
from newsloom.page.metadata import Topic
from newsloom.page.tags import TagRole

# Room for a portrait, a job title and a link for each author. Names further off are other articles'.
_COAUTHOR_REACH_LINES = 6
# Room for several names with a date. Outside Chinese, Japanese and Korean, a longer line is no byline.
_MAX_BYLINE_WORDS = 25
# Other names among the likeliest few nodes are enough to cast doubt.
_CHECKED_NODES = 3
_USUAL_NAME_WORDS = 3
_USUAL_HAN_NAME_CHARS = 3
_AUTHOR_MARKUP = re.compile(r"author|byline|writer|autor|reporter")

Names = list[str]


def author_options(ranking: Ranking, values: ValueReader, places: Places) -> list[Option]:
    """Each set of names that may be the byline, with all nodes that probably name an author."""
    read = partial(_names_outside_comments, values, places)
    candidates = read_candidates(ranking, Head.AUTHOR, read)
    if not is_settled(candidates):
        further = [*_labelled_lines(values, places), *values.facts(Topic.AUTHOR)]
        candidates = with_further_nodes(candidates, ranking, Head.AUTHOR, read, further)
    if not candidates:
        return []
    named = ranking.named_nodes()
    pools = pooled(candidates, _keys)
    if is_unrivalled(pools) and _is_as_declared(candidates[0].value, values):
        names = candidates[0].value
        features = unrivalled_features(candidates) | {"is_unrivalled_site_name": values.is_site_name(names[0])}
        features["is_unrivalled_word"] = _is_one_word(names[0])
        return [Option(candidates[0].node, features, named)]
    all_keys = [_keys(pool[0].value) for pool in pools]
    options = []
    for pool, keys in zip(pools, all_keys, strict=True):
        features = common_features(pool, ranking, Head.AUTHOR, places)
        features |= _byline_features(pool, values, places) | _name_features(pool[0].value, values)
        features["extends_other_option"] = any(other < keys for other in all_keys)
        features["has_other_named_nodes"] = any(_keys(values.names(node)) - keys for node in named[:_CHECKED_NODES])
        is_stated = any(_is_plain_byline(candidate.node, values, places) for candidate in pool)
        options.append(Option(pool[0].node, features, named, is_stated))
    return options


def _is_as_declared(names: Names, values: ValueReader) -> bool:
    """Whether the metadata has just these names."""
    return _keys(names) == values.declared_keys(Topic.AUTHOR)


def _keys(names: Names) -> frozenset[str]:
    return frozenset(map(plain, names))


def _names_outside_comments(values: ValueReader, places: Places, node: int) -> Names:
    names = values.names(node)
    if names and places.is_in_comments(node):
        return []
    return names


def _labelled_lines(values: ValueReader, places: Places) -> list[int]:
    nodes = places.credit_lines
    if values.language not in UNSPACED_LANGUAGES:
        length = values.page.features.length
        nodes = [node for node in nodes if 1 < length.item(node) <= _MAX_BYLINE_WORDS]
    return [node for node in nodes if has_byline_label(values.credit_text(node), values.language)]


def _is_plain_byline(node: int, values: ValueReader, places: Places) -> bool:
    """Whether the node is a short line between headline and body that has a word such as "by"."""
    if not places.is_under_headline(node) or values.page.features.length.item(node) > _MAX_BYLINE_WORDS:
        return False
    return has_byline_label(values.credit_text(node), values.language)


def _byline_features(pool: list[Candidate[Names]], values: ValueReader, places: Places) -> dict[str, float]:
    shown = [candidate.node for candidate in pool if not values.is_metadata(candidate.node)]
    is_chinese = values.language == "zh"
    if not shown:
        # On Chinese sites the declared author is most often the editor who posted the page.
        return {"is_only_declared": 1.0, "is_only_declared_in_chinese": is_chinese}
    lines = {places.line_node_of(node) for node in shown}
    has_label = any(has_byline_label(values.credit_text(line), values.language) for line in lines)
    has_markup = bool(_AUTHOR_MARKUP.search(places.markup_of(shown[0])))
    roles = values.page.graph.roles.item(shown[0])
    return {
        "has_label": has_label,
        "has_label_in_chinese": has_label and is_chinese,
        "has_label_at_headline": has_label and places.place_of(shown[0]) == "at_headline",
        "has_author_markup": has_markup,
        "is_bare": not has_label and not has_markup,
        "is_bare_in_chinese": not has_label and not has_markup and is_chinese,
        "is_beside_time": places.is_beside(shown[0], Head.PUBLISHED),
        "follows_helper_label": values.follows_helper_label(shown[0]),
        "is_profile_link": bool(roles & TagRole.PROFILE.value),
    }


def _name_features(names: Names, values: ValueReader) -> dict[str, float]:
    keys = _keys(names)
    declared = [fact for fact in values.page.source.metadata.facts if fact.topic is Topic.AUTHOR]
    agreeing = [fact.name for fact in declared if any(key in plain(fact.value) for key in keys)]
    return {
        "is_declared": bool(agreeing),
        "is_declared_as_person": any("Person" in name for name in agreeing),
        "is_declared_as_organisation": any("Organization" in name for name in agreeing),
        "others_are_declared": len(agreeing) < len(declared),
        "has_several_names": len(names) > 1,
        "is_one_word": _is_one_word(names[0]),
        "is_site_name": values.is_site_name(names[0]),
        "has_chinese_name_length": values.language == "zh" and len(names[0]) <= _USUAL_HAN_NAME_CHARS,
        "is_long": len(names[0].split()) > _USUAL_NAME_WORDS,
        "is_outlet": is_outlet(names[0], values.language),
    }


def _is_one_word(name: str) -> bool:
    has_case = name.lower() != name.upper()
    return has_case and " " not in name


def read_authors(byline: SelectedField, values: ValueReader) -> tuple[str, ...]:
    """The authors in the page's order, each once."""
    whole = _whole_list(byline.node, values)
    nodes = {whole}
    nodes.update(node for node in byline.related_nodes if _is_coauthor(node, byline.node, values))
    if len(nodes) == 1:
        return tuple(dict.fromkeys([_as_declared(name, values) for name in values.names(whole)]))
    sure_keys = [plain(name) for name in values.names(whole)]
    authors: dict[str, str] = {}
    for node in sorted(nodes):
        for name in values.names(node):
            key = plain(name)
            is_variant = any(key in other or other in key for other in [*sure_keys, *authors])
            if key in sure_keys or not is_variant:
                authors.setdefault(key, _as_declared(name, values))
    return tuple(dict.fromkeys(authors.values()))


def _is_coauthor(node: int, byline: int, values: ValueReader) -> bool:
    """Reviewers and the writer's paper are often marked up like the writer."""
    if node == byline:
        return True
    if not _is_same_byline(values.page, byline, node) or values.follows_helper_label(node):
        return False
    return not any(is_outlet(name, values.language) or values.is_site_name(name) for name in values.names(node))


def _whole_list(node: int, values: ValueReader) -> int:
    """The node's line, if that is a list of the form "A, B and C" which has the node's names. Else the node itself."""
    graph = values.page.graph
    line: int = graph.line_nodes.item(graph.outline.atom_line.item(graph.start.item(node)))
    if line >= node or values.language in UNSPACED_LANGUAGES:
        return node
    if not has_conjunction(values.credit_text(line), values.language):
        return node
    names = values.names(line)
    has_more = _keys(values.names(node)) < _keys(names)
    if has_more and ends_list_of_names(values.credit_text(line), names[-1], values.language):
        return line
    return node


def _is_same_byline(page: Page, byline: int, other: int) -> bool:
    """Authors who have a box each are marked up alike, and stand together."""
    graph = page.graph
    if page.features.peers.item(other) != page.features.peers.item(byline):
        return False
    lines = graph.outline.atom_line
    lines_apart: int = abs(lines.item(graph.start.item(other)) - lines.item(graph.start.item(byline)))
    return lines_apart <= _COAUTHOR_REACH_LINES


def _as_declared(name: str, values: ValueReader) -> str:
    """The metadata may have the case of a name that is set in capitals, and the whole of one that is set in parts."""
    declared_names = values.declared(Topic.AUTHOR)
    if _is_one_word(name) and name not in declared_names:
        for declared_name in declared_names:
            words = declared_name.split()
            if name in words and read_names(declared_name, values.language) == [declared_name]:
                return name if is_outlet(declared_name, values.language) else declared_name
    if not name.isupper():
        return name
    declared = re.search(re.escape(name), " ".join(declared_names), re.IGNORECASE)
    return declared[0] if declared else name
