"""Lists the options for the byline, and reads the authors from it and from their co-authors' bylines."""

from __future__ import annotations

import re
from functools import partial

from newsloom.extraction.fields.bylines import (
    UNSPACED_LANGUAGES,
    ends_list_of_names,
    has_byline_label,
    has_conjunction,
    has_given_name,
    is_outlet,
    is_usual_chinese_name,
    plain,
    read_names,
)
from newsloom.extraction.fields.places import CAPTION_ROLES, Places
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
# Room for a name with a date or a job title.
_MAX_BARE_BYLINE_WORDS = 12
# Other names among the likeliest few nodes are enough to cast doubt.
_CHECKED_NODES = 3
_USUAL_NAME_WORDS = 3
_USUAL_HAN_NAME_CHARS = 3
_COLONS = (":", "：")
_CLOSING_BRACKETS = tuple(")）】〕")
_AUTHOR_MARKUP = re.compile(r"author|byline|writer|autor|reporter")

Names = list[str]


def author_options(ranking: Ranking, values: ValueReader, places: Places) -> list[Option]:
    """Each set of names that may be the byline, with all nodes that probably name an author."""
    read = partial(_writers_in, values, places)
    candidates = read_candidates(ranking, Head.AUTHOR, read)
    if not is_settled(candidates):
        further = [*_byline_lines(values, places), *values.facts(Topic.AUTHOR)]
        candidates = with_further_nodes(candidates, ranking, Head.AUTHOR, read, further)
    if not candidates:
        return []
    named = ranking.named_nodes()
    pools = pooled(candidates, _keys)
    names = candidates[0].value
    if is_unrivalled(pools) and (_is_as_declared(names, values) or has_given_name(names[0])):
        features = unrivalled_features(candidates) | _person_features(names[0], values)
        return [Option(candidates[0].node, features, named)]
    all_keys = [_keys(pool[0].value) for pool in pools]
    options = []
    for pool, keys in zip(pools, all_keys, strict=True):
        features = common_features(pool, ranking, Head.AUTHOR, places)
        features |= _byline_features(pool, values, places) | _name_features(pool[0].value, values)
        features |= _person_features(pool[0].value[0], values)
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


def _writers_in(values: ValueReader, places: Places, node: int) -> Names:
    """The node's names, unless they are commenters', or its line calls them editors or the like."""
    names = values.names(node)
    if not names or places.is_in_comments(node):
        return []
    line = places.line_node_of(node)
    if line < node and values.follows_helper_label(node) and names[0] not in values.names(line):
        return []
    return names


def _byline_lines(values: ValueReader, places: Places) -> list[int]:
    """The lines at the article's ends that have a word such as "by", or that are short and may have a bare name."""
    length = values.page.features.length
    is_spaced = values.language not in UNSPACED_LANGUAGES
    lines = []
    for node in places.credit_lines:
        words = length.item(node)
        if is_spaced and not 1 < words <= _MAX_BYLINE_WORDS:
            continue
        text = values.credit_text(node)
        if is_spaced:
            may_be_bare = words <= _MAX_BARE_BYLINE_WORDS and has_given_name(text)
        else:
            may_be_bare = places.is_under_headline(node)
        if may_be_bare or has_byline_label(text, values.language):
            lines.append(node)
    return lines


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
    before, _, after = values.credit_text(places.line_node_of(shown[0])).partition(pool[0].value[0])
    return {
        "has_label": has_label,
        "has_label_in_chinese": has_label and is_chinese,
        "has_author_markup": has_markup,
        "is_bare": not has_label and not has_markup,
        "is_bare_in_chinese": not has_label and not has_markup and is_chinese,
        "is_beside_time": places.is_beside(shown[0], Head.PUBLISHED),
        "follows_helper_label": values.follows_helper_label(shown[0]),
        "follows_other_label": not has_label and before.rstrip(" |").endswith(_COLONS),
        "is_label": after.lstrip(" |").startswith(_COLONS),
        "closes_bracket": after.lstrip(" |").startswith(_CLOSING_BRACKETS),
        "is_whole_line": not before and not after,
        "is_in_caption": bool(roles & CAPTION_ROLES),
        "is_profile_link": bool(roles & TagRole.PROFILE.value),
    }


def _name_features(names: Names, values: ValueReader) -> dict[str, float]:
    keys = _keys(names)
    declared = [fact for fact in values.page.source.metadata.facts if fact.topic is Topic.AUTHOR]
    agreeing = [fact.name for fact in declared if any(key in plain(fact.value) for key in keys)]
    return {
        "is_declared": bool(agreeing),
        "is_declared_as_person": any("Person" in name for name in agreeing),
        "others_are_declared": len(agreeing) < len(declared),
        "is_topic": names[0] in values.page.source.metadata.tags,
        "is_in_title": any(names[0] in title for title in values.declared(Topic.TITLE)),
    }


def _person_features(name: str, values: ValueReader) -> dict[str, float]:
    """Whether the name is a person's, and not an outlet's or a section's."""
    words = name.split()
    is_one_word = _is_one_word(name)
    is_person = has_given_name(name)
    return {
        "has_given_name": is_person,
        "is_two_capitalised_words": len(words) == 2 and name.istitle(),
        "is_one_word": is_one_word,
        "is_user_name": is_one_word and name.islower(),
        "is_initialism": is_one_word and name.isupper(),
        "is_long": len(words) > _USUAL_NAME_WORDS,
        "is_usual_chinese_name": values.language == "zh" and is_usual_chinese_name(name),
        "has_chinese_name_length": values.language == "zh" and len(name) <= _USUAL_HAN_NAME_CHARS,
        "is_outlet": is_outlet(name, values.language),
        "is_site_name": not is_person and values.is_site_name(name),
        "shares_word_with_host": not is_person and values.shares_word_with_host(name),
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
