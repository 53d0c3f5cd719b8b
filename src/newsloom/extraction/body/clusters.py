"""The cluster decoder: from the network's chances for each line to the lines of one story.

Valid lines are clustered by DOM path, and the cluster with the most information is the body. Clusters on the same
path join it, as when adverts cut a story; any other needs the network to be surer the further away it is.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from turbohtml import Element

from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, prefix_sums, where
from newsloom.page.tags import NUMBER, TagRole

# Chosen on dev.
_KEEP = 0.45
_KEEP_AFAR = 0.75
_KEEP_AMID = 0.15
_KEEP_SIBLING = 0.2
_FAR_LINES = 12
_COPY_WORDS = 12
_CELL_CHARS = 600


@dataclass(frozen=True)
class Body:
    lines: Ints
    confidence: float


def decode_body(page: Page, node_probabilities: Floats) -> Body:
    graph, features = page.graph, page.features
    nodes = graph.line_nodes
    length = features.length[nodes]
    probabilities = _by_unit(page, node_probabilities[nodes], length + 1) * may_be_body(page)
    information = probabilities * length * (1 + features.relevance[nodes]) / (1 + 4 * features.boilerplate[nodes])
    if not information.any():
        return Body(np.zeros(0, int), 0.0)
    cluster = graph.parent[nodes]
    in_best = cluster == np.bincount(cluster, information).argmax()
    core = int((information * in_best).argmax())
    on_path = in_best | (features.peers[nodes] == features.peers[nodes[core]])
    # Where the network is sure of nothing, the best cluster is still the best answer.
    kept = on_path & (probabilities >= min(_KEEP, 0.7 * probabilities[core]))
    kept |= probabilities >= np.where(_near(kept, probabilities >= _KEEP), _KEEP, _KEEP_AFAR)
    kept |= (probabilities >= _KEEP_AMID) & _amid(kept) & (on_path | graph.has(TagRole.CODE | TagRole.CELL)[nodes])
    # A sibling cluster stands or falls as a whole.
    share = (
        np.bincount(cluster, probabilities * length * on_path)[cluster]
        / (np.bincount(cluster, length * on_path) + 1)[cluster]
    )
    kept |= on_path & ~in_best & (share >= _KEEP_SIBLING) & (probabilities >= _KEEP_AMID) & (length >= _COPY_WORDS)
    if probabilities[core] < 0.1:
        kept[:] = False
    _drop_copies(page, kept, on_path)
    return Body(where(kept), _confidence(probabilities, length, kept))


def may_be_body(page: Page) -> Mask:
    """The lines that have words, or are code or cells, and are neither metadata nor a caption."""
    graph = page.graph
    valid: Mask = ~graph.has(TagRole.FACT | TagRole.CAPTION) & (
        (page.features.length > 0) | graph.has(TagRole.CODE | TagRole.CELL)
    )
    return valid[graph.line_nodes]


def _by_unit(page: Page, probabilities: Floats, weights: Floats) -> Floats:
    """The lines of a code block, or of a table of data, stand or fall together."""
    elements, line = page.graph.outline.elements, page.graph.outline.atom_line
    joint = ((elements.tag == NUMBER["pre"]) | (elements.tag == NUMBER["table"])) & (elements.end > elements.start)
    joined = probabilities.copy()
    for place in where(joint).tolist():
        span = slice(line.item(elements.start.item(place)), line.item(elements.end.item(place) - 1) + 1)
        element = elements.objects[place]
        if probabilities[span].max() >= _KEEP_AMID and (element.tag == "pre" or holds_data(element)):
            joined[span] = (probabilities[span] * weights[span]).sum() / weights[span].sum()
    return joined


def holds_data(table: Element) -> bool:
    """Whether a table is a grid of short cells, and not a page's layout."""
    if table.find(["table", "pre", "h1"]) is not None:
        return False
    cells = [len(cell.text.strip()) for cell in table.iter_elements(("td", "th"))]
    return len(cells) > len(table.find_all("tr")) > 1 and max(cells) < min(_CELL_CHARS, 0.6 * sum(cells))


def _amid(kept: Mask) -> Mask:
    before = kept.cumsum()
    return np.asarray((before > 0) & (before < before[-1]))


def _near(core: Mask, likely: Mask) -> Mask:
    """The lines that can be reached from the core without crossing a long run of unlikely ones."""
    places = where(core | likely)
    stretch = prefix_sums(places[1:] - places[:-1] > _FAR_LINES)[: len(places)]
    near = np.zeros(len(core), bool)
    near[places] = np.bincount(stretch, core[places])[stretch] > 0
    return near


def _drop_copies(page: Page, kept: Mask, on_path: Mask) -> None:
    """Pages repeat their text for print, for small screens and as pull quotes. The copy on the body's path stays."""
    graph = page.graph
    nodes = graph.line_nodes
    long = where(kept & (page.features.length[nodes] >= _COPY_WORDS) & ~graph.has(TagRole.CODE | TagRole.CELL)[nodes])
    # Hashes take all digits for one, so equal hashes only say where to compare.
    hashes = page.features.same_text[nodes[long]]
    suspects = long[np.bincount(hashes)[hashes] > 1] if len(long) else long
    homes: dict[str, int] = {}
    # A line that recurs in the same container is a refrain, and no copy.
    copies = [
        line
        for line in sorted(suspects.tolist(), key=lambda line: not on_path[line])
        if homes.setdefault(graph.text(nodes[line]), graph.parent.item(nodes[line])) != graph.parent[nodes[line]]
    ]
    kept[copies] = False
    # Short lines between two copies, such as subheadings, are part of the copy.
    for before, after in pairwise(long.tolist()) if copies else ():
        kept[before + 1 : after] &= kept[before] or kept[after]


def _confidence(probabilities: Floats, length: Floats, kept: Mask) -> float:
    """The chance that the body is right in all but details. It falls faster than the F1 that the chances promise."""
    expected_f1 = 2 * (probabilities * length)[kept].sum() / (length[kept].sum() + (probabilities * length).sum())
    return float(expected_f1**3)
