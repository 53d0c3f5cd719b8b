"""A page made harmless so that the console can show it, with marks on what was read from it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import nh3
from turbohtml import Element, Text

from newsloom.errors import InputError
from newsloom.page.document import Source
from newsloom.page.graph import Graph
from newsloom.page.tags import FACTS
from newsloom.urls import resolve

_MARK_TAG = "newsloom-mark"
_FIELD, _ROLE, _LINK, _NUMBER = _OWN_ATTRIBUTES = ("data-field", "data-role", "data-link", "data-number")
# Images are not loaded, so each is shown as a short label.
_MAX_ALT_CHARS = 40
# The selectors that the inspector offers must hold in the real page, so every tag that only gives structure stays.
_STRUCTURE_TAGS = {"main", "section", "address", "picture", "font", "big", "tfoot", "menu", "form", "fieldset"}
_STRUCTURE_TAGS |= {"legend", "label", "button"}
# A closed `details` would hide its content.
_SHOWN_TAGS = (nh3.ALLOWED_TAGS | _STRUCTURE_TAGS | {_MARK_TAG}) - {"details"}
_SHOWN_ATTRIBUTES = {"*": {"id", "class", "alt", "colspan", "rowspan", *_OWN_ATTRIBUTES}}
_HEAD = (
    "<!doctype html><meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'self'\">"
    '<link rel="stylesheet" href="/static/inspected.css">'
)


class PageMarker:
    """Gathers marks, and then writes them into the page, which spoils it for any further reading."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._texts_by_graph: list[tuple[Graph, list[Text]]] = []
        self._text_marks: dict[Text, dict[str, str]] = {}
        self._element_marks: list[tuple[Element, str, str]] = []

    def mark_field(self, name: str, graph: Graph, nodes: Iterable[int]) -> None:
        """A later mark on the same text replaces an earlier one."""
        for node in nodes:
            for text in self._texts_in(graph, node):
                self._text_marks[text] = {_FIELD: name}

    def mark_role(self, role: str, graph: Graph, node: int) -> None:
        """The line's first text gets the role's name, and the rest only its colour."""
        for number, text in enumerate(self._texts_in(graph, node)):
            self._text_marks[text] = {_ROLE: "" if number else role}

    def mark_images(self, graph: Graph, atoms: Iterable[int]) -> None:
        outline = graph.outline
        for atom in atoms:
            self._element_marks.append((outline.elements.objects[outline.atom_element[atom]], _FIELD, "images"))

    def mark_links(self, kind_of_url: Mapping[str, str], base: str | None) -> None:
        for link in self._source.root.select("a[href]"):
            kind = kind_of_url.get(resolve(link.attr("href") or "", base) or "")
            if kind:
                self._element_marks.append((link, _LINK, kind))

    def document(self) -> str:
        """For a sandboxed frame. It has no script, style or URL of the page's."""
        root = self._source.root
        # The page's own attributes of these names would pass for marks.
        for name in _OWN_ATTRIBUTES:
            for element in root.select(f"[{name}]"):
                del element.attrs[name]
        for number, element in enumerate(root.select("*")):
            element.attrs[_NUMBER] = str(number)
        for element, name, value in self._element_marks:
            element.attrs[name] = value
        for text, attributes in self._text_marks.items():
            text.wrap(Element(_MARK_TAG, attributes))
        for image in root.select("img"):
            image.attrs["alt"] = (image.attr("alt") or "img")[:_MAX_ALT_CHARS]
        return _HEAD + _cleaned(root)

    def _texts_in(self, graph: Graph, node: int) -> list[Text]:
        texts = next((texts for known, texts in self._texts_by_graph if known is graph), None)
        if texts is None:
            texts = _text_nodes(graph, self._source.root)
            self._texts_by_graph.append((graph, texts))
        outline = graph.outline
        atoms = range(graph.start[node], graph.end[node])
        return list(dict.fromkeys(texts[outline.atom_string[atom]] for atom in atoms if outline.atom_text[atom]))


def path_of(source: Source, number: int) -> str:
    """A selector for the element that has this number in the marked page.

    The browser cannot work one out, since some of the page's elements are not shown.
    """
    elements = source.root.select("*")
    if not 0 <= number < len(elements):
        raise InputError("click a part of the page first")
    steps = []
    element = elements[number]
    while element != source.root:
        place = 1 + sum(isinstance(each, Element) for each in element.previous_siblings)
        steps.append(f":nth-child({place})")
        assert isinstance(element.parent, Element)  # it is within the root
        element = element.parent
    return " > ".join([":root", *reversed(steps)])


def _text_nodes(graph: Graph, root: Element) -> list[Text]:
    """The text nodes that the graph was built from. A template's graph has only some of the page's."""
    holders = set(graph.outline.elements.index)
    is_whole_page = len(holders) == 1 + len(root.select("*"))
    if not is_whole_page:
        holders.discard(root)
    return [node for node in root.descendants if isinstance(node, Text) and node.parent in holders]


def _cleaned(root: Element) -> str:
    # The sanitiser would read the content of `noscript` as text, and show its markup.
    root.strip_tags("noscript")
    # A custom element does nothing without scripts, and may be a step of a selector.
    custom_tags = {element.tag for element in root.select("*") if "-" in element.tag} - {FACTS}
    return nh3.clean(
        root.html,
        tags=_SHOWN_TAGS | custom_tags,
        clean_content_tags={FACTS, "script", "style"},
        attributes=_SHOWN_ATTRIBUTES,
        link_rel=None,
    )
