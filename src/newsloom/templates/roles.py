"""Gives the lines of a layout's body their roles, with what is known of the site set against the role network."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from newsloom.extraction.body.roles import with_roles
from newsloom.extraction.selection import SelectedBody
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.tags import TagRole
from newsloom.templates.schema import Layout
from newsloom.urls import host_of, resolve

# An editor's list has no markup of its own, as a widget has.
_PLAIN_ITEM = ":is(ul,ol):not([class],[id]) > li:not([class],[id])"


def with_site_roles(page: Page, body: SelectedBody, layout: Layout, models: Models) -> SelectedBody:
    """The body less its captions, promotions and other stray lines. A layout that a person wrote keeps them all."""
    judged = with_roles(page, body, models, keep_lines=not layout.is_learned)
    if len(judged.lines) == len(body.lines):
        return judged
    restored = [line for line in body.lines.tolist() if line in judged.other_lines and _is_own_list_item(page, line)]
    if not restored:
        return judged
    others = {line: role for line, role in judged.other_lines.items() if line not in restored}
    return replace(judged, lines=np.union1d(judged.lines, restored), other_lines=others)


def _is_own_list_item(page: Page, line: int) -> bool:
    """In the box that is known to hold the text, a plain list is the writer's unless it leads to the site's pages."""
    graph, source = page.graph, page.source
    node = graph.line_nodes.item(line)
    if not graph.roles.item(node) & TagRole.ITEM.value or source.url is None:
        return False
    item = graph.holder_of(node).closest("li")
    if item is None or not item.matches(_PLAIN_ITEM):
        return False
    targets = (resolve(link.attr("href") or "", source.base) for link in item.select("a[href]"))
    return not any(target and host_of(target) == host_of(source.url) for target in targets)
