"""Turns pages with labelled line roles into examples for the line-role network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from newsloom.evaluation.blocks import NEEDED, OPTIONAL, LabelledPage, block_hash
from newsloom.evaluation.metrics import squashed
from newsloom.extraction.body.clusters import may_be_body
from newsloom.extraction.body.select import select_body
from newsloom.models.content import Head, Reading, read_content
from newsloom.models.line_inputs import LineInputs
from newsloom.models.network import Weights
from newsloom.models.roles import ROLES, find_candidates, line_inputs
from newsloom.page import Page
from newsloom.page.arrays import Hashes, Ints, Mask, ints, where
from newsloom.records import LineRole
from newsloom.training.content import site_key
from newsloom.training.halves import Halves
from newsloom.training.model_labels import is_written
from newsloom.training.role_alterations import RoleAlteration, donors_by_language

Labels = Sequence[tuple[str, LineRole]]
Texts = Mapping[str, str]
"""The text of each of a page's blocks, by its hash."""

UNKNOWN = -1
"""The target of a line that is no block of the labels, because the two split the page differently."""
TEMPLATE_SHARE = 0.25
"""How often a page is shown as a template would select it."""
_ALTERED_COPIES = 3
# The content network finds most of the lines that an alteration sets apart, so it is often made to doubt them.
_LOST_SHARE = 0.6
_MAX_LOST_PROBABILITY = 0.35
_MAX_LINES = 400
"""Labels were made for far fewer lines of a page."""
_MIN_PIECE_CHARS = 12
"""A shorter text may be in a block by chance."""


@dataclass(frozen=True)
class Example:
    site: str
    inputs: LineInputs
    targets: Ints
    """Each line's place in `ROLES`, or `UNKNOWN`."""
    is_selected: Mask


@dataclass(frozen=True)
class PageExamples:
    """One page, as each of the two ways of selecting a body presents it, and its altered copies."""

    by_network: Example
    by_template: Example
    altered: list[Example]
    is_written: bool


def examples_of(
    pages: Sequence[LabelledPage], texts: Sequence[Texts], halves: Halves, cues: Hashes, seed: int
) -> list[PageExamples]:
    """`texts` has each page's blocks. A page in which the first stage finds no body is left out."""
    donors = donors_by_language(pages, texts)
    examples = []
    for labelled, blocks in zip(pages, texts, strict=True):
        row = labelled.row
        network = halves.stranger_to(row)
        maker = _ExampleMaker(site_key(row), labelled.roles, blocks, cues, network, Page.parse(row.html(), row.url))
        by_network = maker.by_network()
        if by_network is None:
            continue
        random = Random(f"{seed} {row.id}")
        others = [donor for donor in donors[row.language] if donor.site != row.site]
        altered = []
        for donor in random.sample(others, min(_ALTERED_COPIES, len(others))):
            alteration = RoleAlteration(labelled, blocks, donor, random)
            page = alteration.apply()
            if page is None:
                break
            copy = _ExampleMaker(by_network.site, alteration.roles, alteration.blocks, cues, network, page)
            if random.random() < _LOST_SHARE:
                copy.doubt(alteration.set_apart, random.uniform(0, _MAX_LOST_PROBABILITY))
            altered.append(copy.by_template() if random.random() < TEMPLATE_SHARE else copy.by_network())
        by_template = maker.by_template() or by_network
        copies = [each for each in altered if each]
        examples.append(PageExamples(by_network, by_template, copies, is_written(row)))
    return examples


class _ExampleMaker:
    """Runs the first stage on a page."""

    def __init__(self, site: str, labels: Labels, blocks: Texts, cues: Hashes, network: Weights, page: Page) -> None:
        self._site = site
        self._labels = labels
        self._blocks = blocks
        self._cues = cues
        self._page = page
        self._content = read_content(network, page)
        self._selected = select_body(page, self._content).lines

    def doubt(self, keys: set[str], factor: float) -> None:
        """Runs the decoder again, with the probability of the lines with these hashes multiplied by `factor`."""
        if not keys:
            return
        graph = self._page.graph
        nodes = [node for node in graph.line_nodes.tolist() if block_hash(graph.text(node)) in keys]
        self._content.probabilities[Head.BODY, nodes] *= factor
        self._selected = select_body(self._page, self._content).lines

    def by_network(self) -> Example | None:
        return self._example(self._page, self._selected, self._content)

    def by_template(self) -> Example | None:
        if not len(self._selected):
            return None
        return self._example(*_as_a_template_sees(self._page, self._selected, self._content), None)

    def _example(self, page: Page, selected: Ints, content: Reading | None) -> Example | None:
        if not len(selected):
            return None
        candidates = find_candidates(page, selected, content)
        if not 0 < len(candidates.lines) <= _MAX_LINES:
            return None
        texts = [page.graph.text(node) for node in candidates.nodes.tolist()]
        roles = _roles_of(texts, candidates.is_selected, self._labels, self._blocks)
        targets = ints(ROLES.index(role) if role else UNKNOWN for role in roles)
        return Example(self._site, line_inputs(candidates, self._cues), targets, candidates.is_selected)


def _as_a_template_sees(page: Page, selected: Ints, content: Reading) -> tuple[Page, Ints]:
    """A graph of only the headline and the boxes of the body's paragraphs, with all the lines in those boxes."""
    graph = page.graph
    nodes = graph.line_nodes[selected]
    words_in = np.bincount(graph.parent[nodes], page.features.length[nodes] + 1)
    # A template names the boxes that hold a good part of the text, and knows nothing of a stray line elsewhere.
    boxes = [graph.holder_of(node) for node in where(words_in >= 0.1 * words_in.max()).tolist()]
    headlines = [graph.holder_of(node) for node, _ in content.best(Head.TITLE, most=1)]
    part = Page(page.source, [*boxes, *headlines])

    elements = part.graph.outline.elements
    line_starts = part.graph.start[part.graph.line_nodes]
    is_boxed = np.zeros(len(line_starts), bool)
    for box in boxes:
        number = elements.index[box]
        is_boxed |= (elements.start[number] <= line_starts) & (line_starts < elements.end[number])
    return part, where(is_boxed & may_be_body(part))


def _roles_of(texts: list[str], is_selected: Mask, labels: Labels, blocks: Texts) -> list[LineRole | None]:
    listed: dict[str, list[LineRole]] = defaultdict(list)
    for key, role in labels:
        listed[key].append(role)
    copies: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(texts):
        copies[block_hash(text)].append(row)

    roles: list[LineRole | None] = [None] * len(texts)
    for key, rows in copies.items():
        if key in listed:
            given = _roles_of_copies(listed[key], is_selected[rows].tolist())
        elif key in blocks:
            given = [LineRole.BOILERPLATE] * len(rows)
        else:
            given = [_role_of_piece(texts[rows[0]], labels, blocks)] * len(rows)
        for row, each in zip(rows, given, strict=True):
            roles[row] = each
    return roles


def _roles_of_copies(listed: list[LineRole], is_selected: list[bool]) -> list[LineRole | None]:
    """Labels do not say which copy of a text they mean. Those that allow it in the body go to the selected copies."""
    allowed = [role for role in listed if role in NEEDED | OPTIONAL]
    if len(listed) == len(is_selected) and len(allowed) in {0, len(listed)}:
        return list(listed)
    spare = next((role for role in listed if role not in allowed), LineRole.BOILERPLATE)
    roles: list[LineRole | None] = [spare] * len(is_selected)
    if len(allowed) > sum(is_selected) and len(allowed) < len(is_selected):
        return [None] * len(is_selected)
    selected_first = sorted(range(len(is_selected)), key=lambda copy: not is_selected[copy])
    allowed.sort(key=lambda role: role not in NEEDED)
    for copy, role in zip(selected_first, allowed, strict=False):
        roles[copy] = role
    return roles


def _role_of_piece(text: str, labels: Labels, blocks: Texts) -> LineRole | None:
    """The role of a line that is a part of one labelled block, or that block with a few more words."""
    letters = squashed(text)
    if len(letters) < _MIN_PIECE_CHARS:
        return None
    for key, role in labels:
        block = squashed(blocks[key])
        if letters in block or (block in letters and 2 * len(block) > len(letters)):
            return role
    return None
