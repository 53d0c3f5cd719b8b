"""Tells a page that scripts have yet to fill from one that is simply no story."""

from __future__ import annotations

import re

from newsloom.page import Page
from newsloom.page.tags import TagRole
from newsloom.text.languages import any_of, every_language

_MAX_WORDS = 120
"""A shell may well have its masthead and its footer."""
_BARE_WORDS = 15
_MOUNT = re.compile(
    r"app|root|__next|__nuxt|mount|main|content|article|story|stories|list|news|feed|post", re.IGNORECASE
)


def has_scripts(page: Page) -> bool:
    return any("json" not in (script.attr("type") or "") for script in page.source.scripts)


def is_shell(page: Page) -> bool:
    """Asked only of a page on which neither a story nor links to stories were found."""
    graph, features = page.graph, page.features
    lines = graph.line_nodes[~graph.has(TagRole.FACT | TagRole.NOSCRIPT)[graph.line_nodes]]
    if not has_scripts(page) or (features.length - features.linked)[lines].sum() > _MAX_WORDS:
        return False
    holders = page.source.root.select("div[id],main,article,section[id],ul[id],app-root")
    return bool(
        features.length[lines].sum() < _BARE_WORDS
        or any(_MOUNT.search(f"{each.tag} {each.attr('id')}") and len(each.text.strip()) < 25 for each in holders)
        or re.search(any_of(every_language().needs_scripts), graph.text(0), re.IGNORECASE)
    )
