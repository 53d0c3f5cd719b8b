"""Finds the landmarks of an article, and the lines around it that need a role."""

from __future__ import annotations

import cython

from newsloom.models.line_inputs import Landmarks
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask, int_zeros, where
from newsloom.page.tags import TagRole

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    ByteView = cython.typedef(cython.uchar[::1])
    FloatView = cython.typedef(cython.float[::1])
else:
    from newsloom.page.arrays import ByteView, FloatView, IntView

_H1 = cython.declare(cython.Py_ssize_t, TagRole.H1.value)
_CODE_OR_CELL = cython.declare(cython.Py_ssize_t, (TagRole.CODE | TagRole.CELL).value)
_FACT = cython.declare(cython.Py_ssize_t, TagRole.FACT.value)

# Labels were made for about this many lines on each side of a body, so the model knows nothing of further ones.
_LINES_BEFORE = cython.declare(cython.int, 6)
_LINES_AFTER = cython.declare(cython.int, 8)
_MIN_ANCHOR_PROBABILITY = cython.declare(cython.double, 0.15)
"""The cluster decoder takes no line that is less likely than this."""
_MIN_SENTENCE_WORDS = cython.declare(cython.double, 10)
_MAX_UNLIKELY_SENTENCES = cython.declare(cython.int, 150)
"""Enough for a long live blog. It bounds the work where the article's box also holds hundreds of comments."""
_MAX_USUAL_LINES = 150
"""In a longer body, the short lines of tables and code get no role. They would take most of the time, and all stay."""
_FULL_HEADLINE_WORDS = cython.declare(cython.double, 6)
"""A shorter line that matches the title may be the name of the site or the section."""
_MIN_HEADLINE_SCORE = cython.declare(cython.double, 0.45)
"""Being an `h1` is enough, and so is having half of the words in the title."""


def find_landmarks(page: Page, is_selected: Mask, title_probabilities: Floats) -> Landmarks:
    """The mask has a value for each line, and the probabilities one for each node. Some line must be selected."""
    graph = page.graph
    line_nodes: IntView = graph.line_nodes.data
    parent: IntView = graph.parent.data
    start: IntView = graph.start.data
    end: IntView = graph.end.data
    roles: IntView = graph.roles.data
    length: FloatView = page.features.length.data
    relevance: FloatView = page.features.relevance.data
    selected: ByteView = is_selected.view("u1").data
    is_title: FloatView = title_probabilities.data

    words_in: IntView = int_zeros(len(parent)).data
    container: cython.Py_ssize_t = 0
    headline: cython.Py_ssize_t = int(is_selected.argmax())
    best_score: cython.double = _MIN_HEADLINE_SCORE
    for line in range(len(line_nodes)):
        node = line_nodes[line]
        if selected[line]:
            words: cython.Py_ssize_t = int(length[node])
            words_in[parent[node]] += 1 + words
            if words_in[parent[node]] > words_in[container]:
                container = parent[node]
        if roles[node] & _FACT or not length[node]:
            continue
        score: cython.double = is_title[node] + relevance[node] * min(length[node] / _FULL_HEADLINE_WORDS, 1)
        if roles[node] & _H1:
            score += 0.5
        if score > best_score:
            best_score = score
            headline = line

    headline_atom = start[line_nodes[headline]]
    box = container
    while not start[box] <= headline_atom < end[box]:
        box = parent[box]
    return Landmarks(headline, container, box)


def candidate_lines(page: Page, is_selected: Mask, body_probabilities: Floats, landmarks: Landmarks) -> Ints:
    """The lines with words that are selected, or near the headline or a likely line.

    A sentence in the article's box leads on to the lines after it, so that all entries of a live blog are reached.
    """
    graph = page.graph
    line_nodes: IntView = graph.line_nodes.data
    start: IntView = graph.start.data
    roles: IntView = graph.roles.data
    length: FloatView = page.features.length.data
    linked: FloatView = page.features.linked.data
    selected: ByteView = is_selected.view("u1").data
    probability: FloatView = body_probabilities.data
    headline: cython.Py_ssize_t = landmarks.headline
    is_long: cython.bint = is_selected.sum() > _MAX_USUAL_LINES
    box_end: cython.Py_ssize_t = graph.end.item(landmarks.article_box)

    worded: IntView = int_zeros(len(line_nodes)).data
    worded_count: cython.Py_ssize_t = 0
    chosen_array = int_zeros(len(line_nodes))
    chosen: IntView = chosen_array.data
    reach: cython.int = 0
    unlikely_sentences: cython.int = 0
    for line in range(len(line_nodes)):
        node = line_nodes[line]
        if roles[node] & _FACT or not length[node]:
            continue
        if is_long and selected[line] and roles[node] & _CODE_OR_CELL and length[node] < _MIN_SENTENCE_WORDS:
            continue
        worded[worded_count] = line
        worded_count += 1
        is_likely: cython.bint = selected[line] or probability[node] >= _MIN_ANCHOR_PROBABILITY
        if line == headline and not is_likely:
            chosen[line] = True
            reach = _LINES_AFTER
        elif is_likely:
            for earlier in range(max(0, worded_count - 1 - _LINES_BEFORE), worded_count):
                chosen[worded[earlier]] = True
            reach = _LINES_AFTER
        elif reach:
            chosen[line] = True
            reach -= 1
            is_sentence: cython.bint = length[node] - linked[node] >= _MIN_SENTENCE_WORDS
            if is_sentence and start[node] < box_end and unlikely_sentences < _MAX_UNLIKELY_SENTENCES:
                unlikely_sentences += 1
                reach = _LINES_AFTER
    return where(chosen_array != 0)
