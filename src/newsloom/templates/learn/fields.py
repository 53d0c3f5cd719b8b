"""Learns where a layout has its headline, time, byline and source."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from turbohtml import Element

from newsloom.extraction.fields.published import read_published
from newsloom.page.arrays import where
from newsloom.page.tags import TagRole
from newsloom.templates.credits import CREDIT_CUES
from newsloom.templates.field_values import exactness_of, has_cue, is_plausible, key_of
from newsloom.templates.learn.examples import Example
from newsloom.templates.learn.paths import LayoutPaths, Path
from newsloom.templates.matching import facts_of, field_nodes, most_exact_time
from newsloom.templates.schema import FACT_MARK, LABELLED_LINE, Selectors

# The share of pages on which selectors must agree with the network. A headline has one place; a byline may not.
_MIN_AGREEMENT = {"title": 0.7, "published": 0.8, "authors": 0.9, "source": 0.9}
# A page without a required field does not fit. Credits never are required, since any article may lack them.
_MIN_REQUIRED_SHARE = 0.95
# A value that the selectors miss is lost, whereas one that differs may be the network's mistake.
_MAX_MISSED_SHARE = 0.05
# A field that the network finds this seldom is its mistake, and the site has none.
_MAX_ABSENT_SHARE = 0.03
# A place that nearly always has a value, and mostly the network's where that has one, shows what the network overlooks.
_MIN_STEADY_SHARE = 0.9
_MIN_STEADY_AGREEMENT = 0.75
_MIN_STEADY_TAUGHT_SHARE = 0.5
# A place with a label is its own witness, so the network need only take it more often than not.
_MIN_BYLINE_AGREEMENT = 0.5
# A selector that mends a single page is fitted to that page.
_MIN_GAIN_PAGES = 2
# A plainer selector may be worse than the best by one page in so many.
_PAGES_PER_FORGIVEN_ERROR = 40
# These bound the search. Fields are short, and stand above the body or in its first lines.
_MAX_SELECTORS = 3
_MAX_PATHS = 4
_ELEMENTS_PER_PATH = 2
_METADATA_EXAMPLES = 3
_LINES_ABOVE_BODY = 25
_LINES_INTO_BODY = 2
_MAX_FIELD_WORDS = 60
# The last two are guesses at where a headline ends in the page's title, and cut one that has a dash in it.
_VAGUE_FACTS = {"meta", "ld", "longest", "trimmed"}

_LESS_EXACT = object()
"""Stands for a time that lacks the hour or the zone which the network gives. It equals no other value."""

_Keys = list[Hashable]
"""A field's value on each example, in a form for comparing; None where there is none."""


@dataclass(frozen=True)
class LearnedField:
    selectors: Selectors
    is_sure: bool
    """Whether the selectors can take the field over from the network."""
    is_required: bool
    path: Path
    """Where the field most often is; empty if nowhere."""


def learn_field(field: str, paths: LayoutPaths) -> LearnedField:
    """The selectors that best reproduce the network's values for a field."""
    pages = len(paths.examples)
    taught = [_taught_key(field, example) for example in paths.examples]
    if _is_absent(field, paths, taught):
        return LearnedField((), is_sure=True, is_required=False, path=())
    places = _usual_places(field, paths, taught)
    candidates = _read_candidates(field, paths.examples, _candidate_selectors(field, paths, places))
    selectors, found = _choose_selectors(candidates, taught)
    byline = _standing_byline(paths.examples, candidates, taught) if field == "authors" else None
    if byline and _score(candidates[byline], taught) < _MIN_AGREEMENT[field] * pages:
        return LearnedField((byline,), is_sure=True, is_required=False, path=next(iter(places), ()))

    missed = sum(bool(wanted) and not key for key, wanted in zip(found, taught, strict=True))
    is_sure = _score(found, taught) >= _MIN_AGREEMENT[field] * pages and missed <= _MAX_MISSED_SHARE * pages
    is_required = is_sure and field not in CREDIT_CUES and sum(map(bool, found)) >= _MIN_REQUIRED_SHARE * pages
    return LearnedField(selectors, is_sure, is_required, path=next(iter(places), ()))


def _taught_key(field: str, example: Example) -> Hashable:
    draft = example.draft
    if field not in draft.article.evidence or not is_plausible(field, draft.selection.fields[field].node, draft.values):
        return None
    return key_of(field, getattr(draft.article, field))


def _is_absent(field: str, paths: LayoutPaths, taught: _Keys) -> bool:
    """Whether the network finds the field so seldom, or so doubtfully, that those are its mistakes."""
    confidences = [
        example.draft.article.evidence[field].confidence
        for example, key in zip(paths.examples, taught, strict=True)
        if key
    ]
    return sum(confidences) <= _MAX_ABSENT_SHARE * len(taught)


def _standing_byline(examples: Sequence[Example], candidates: dict[str, _Keys], taught: _Keys) -> str | None:
    """A place that says "by" and a name on nearly every page. The network may stray from it to names in the text."""
    for selector, keys in candidates.items():
        if selector == LABELLED_LINE or fmean(map(bool, keys)) < _MIN_STEADY_SHARE:
            continue
        if fmean(key == wanted for key, wanted in zip(keys, taught, strict=True) if wanted) < _MIN_BYLINE_AGREEMENT:
            continue
        readers = [example.draft.values for example in examples]
        nodes = [(node, values) for values in readers for node in field_nodes(values, "authors", [selector])[:1]]
        if fmean(has_cue("authors", node, values) for node, values in nodes) >= _MIN_STEADY_SHARE:
            return selector
    return None


def _usual_places(field: str, paths: LayoutPaths, taught: _Keys) -> dict[Path, list[Element]]:
    """The paths that most often give the network's value, the deepest first among equals, with their elements."""
    places: dict[Path, list[Element]] = defaultdict(list)
    for example, wanted in zip(paths.examples, taught, strict=True):
        if wanted:
            elements = (element for element in _elements_giving(field, example, wanted) if element in paths.path_of)
            one_per_path = {paths.path_of[element]: element for element in elements}
            for path, element in one_per_path.items():
                places[path].append(element)
    ranked = sorted(places, key=lambda path: (-len(places[path]), -len(path)))
    return {path: places[path] for path in ranked[:_MAX_PATHS]}


def _elements_giving(field: str, example: Example, wanted: Hashable) -> Iterator[Element]:
    """The network may have chosen the metadata for what the page also shows, near the article's opening."""
    graph, draft = example.page.graph, example.draft
    chosen = draft.selection.fields[field].node
    line = graph.outline.atom_line[graph.start]
    opening = draft.body.lines[0] if len(draft.body.lines) else 0
    is_near = (line >= opening - _LINES_ABOVE_BODY) & (line <= opening + _LINES_INTO_BODY)
    is_near |= line == line[chosen]
    is_short_text = (example.page.features.length < _MAX_FIELD_WORDS) & ~graph.has(TagRole.FACT)
    nodes = where(is_near & is_short_text).tolist()
    for node in dict.fromkeys([*reversed(nodes), chosen]):
        if key_of(field, draft.values.value(field, node)) == wanted:
            yield graph.holder_of(node)


def _candidate_selectors(field: str, paths: LayoutPaths, places: dict[Path, list[Element]]) -> list[str]:
    """The plainest first, and what the page shows before what it declares."""
    selectors: list[str] = []
    for elements in places.values():
        for element in elements[:_ELEMENTS_PER_PATH]:
            selectors += paths.selectors(element)
    for example in paths.examples[:_METADATA_EXAMPLES]:
        for _, names in facts_of(example.page.source, field):
            selectors += [FACT_MARK + name for name in reversed(names) if name not in _VAGUE_FACTS]
    if field in CREDIT_CUES:
        selectors.append(LABELLED_LINE)
    return list(dict.fromkeys(selectors))


def _read_candidates(field: str, examples: Sequence[Example], selectors: list[str]) -> dict[str, _Keys]:
    """What each selector gives on each example."""
    candidates: dict[str, _Keys] = {selector: [] for selector in selectors}
    for example in examples:
        # Many selectors match the same elements.
        known: dict[tuple[int, ...], Hashable] = {}
        for selector in selectors:
            nodes = tuple(field_nodes(example.draft.values, field, [selector]))
            if nodes not in known:
                known[nodes] = _key_in(field, example, nodes)
            candidates[selector].append(known[nodes])
    return candidates


def _key_in(field: str, example: Example, nodes: Sequence[int]) -> Hashable:
    values = example.draft.values
    if not nodes or not is_plausible(field, nodes[0], values):
        return None
    if field == "published" and _is_less_exact(nodes[0], example):
        return _LESS_EXACT
    if field == "authors":
        return key_of(field, [name for node in nodes for name in values.names(node)])
    return key_of(field, values.value(field, nodes[0]))


def _is_less_exact(node: int, example: Example) -> bool:
    values, taught = example.draft.values, example.draft.article.published
    if taught is None:
        return False
    selected = replace(
        example.draft.selection.fields["published"], node=most_exact_time(values, node), related_nodes=()
    )
    stamp = read_published(selected, values)
    return stamp is not None and stamp.exactness < exactness_of(taught)


def _choose_selectors(candidates: dict[str, _Keys], taught: _Keys) -> tuple[Selectors, _Keys]:
    """Adds the selector that gains most on the pages that have no value yet, for as long as one gains."""
    chosen: list[str] = []
    found: _Keys = [None] * len(taught)
    while candidates and len(chosen) < _MAX_SELECTORS:
        scores = {selector: _score(_filled(found, keys), taught) for selector, keys in candidates.items()}
        good_score = max(scores.values()) - len(taught) // _PAGES_PER_FORGIVEN_ERROR
        plainest = next(selector for selector, score in scores.items() if score >= good_score)
        if scores[plainest] < _score(found, taught) + _MIN_GAIN_PAGES:
            break
        chosen.append(plainest)
        found = _filled(found, candidates[plainest])
        if plainest == LABELLED_LINE:
            break
    return tuple(chosen), found


def _filled(keys: _Keys, fallbacks: _Keys) -> _Keys:
    return [key or fallback for key, fallback in zip(keys, fallbacks, strict=True)]


def _score(found: _Keys, taught: _Keys) -> int:
    """The number of pages on which the found value is taken to be right."""
    is_same = [key == wanted for key, wanted in zip(found, taught, strict=True) if wanted]
    untaught = [key for key, wanted in zip(found, taught, strict=True) if not wanted]
    is_steady = (
        fmean(map(bool, found)) >= _MIN_STEADY_SHARE
        and fmean(is_same) >= _MIN_STEADY_AGREEMENT
        and len(is_same) >= _MIN_STEADY_TAUGHT_SHARE * len(taught)
    )
    if is_steady:
        return sum(is_same) + len(untaught)
    return sum(is_same) + sum(not key for key in untaught)
