"""Tells from a page's markup whether scripts have yet to fill it, or would add to its list."""

from __future__ import annotations

import re
from functools import cache

from turbohtml import Element

from newsloom.page import Page
from newsloom.page.tags import TagRole
from newsloom.text.languages import any_of, every_language

# A shell may well have its masthead and its footer.
_MAX_SHELL_WORDS = 120
_BARE_WORDS = 15
# Room for "Loading, please wait".
_MAX_PLACEHOLDER_CHARS = 25
_MOUNT = re.compile(
    r"app|root|__next|__nuxt|mount|main|content|article|story|stories|list|news|feed|post", re.IGNORECASE
)
# Empty until an advert, a widget or a dialog needs them.
_NO_MOUNT = re.compile(
    r"fb-|\bads?\b|advert|share|social|like|comment|search|menu|nav|modal|popup|overlay|cookie|letter|icon|meta|clear",
    re.IGNORECASE,
)
_QUOTED_ID = re.compile(r"""["']#?([\w-]+)["']""")
_BOXES = "div,main,article,section,ul,ol,tbody"
_SCROLL_NAME = re.compile(r"infinit\w*.?(?:scroll|load)|endless|load.?more|sentinel|dropload", re.IGNORECASE)
_SCROLL_HANDLER = re.compile(r"""IntersectionObserver|onscroll|["']scroll["']|\.scroll\(""")
_DATA_REQUEST = re.compile(r"\bfetch\(|XMLHttpRequest|axios|\.ajax\(|(?:\$|jQuery)\.(?:get|getJSON|post)\(")
_CONTROLS = "button,input[type=button],a,[onclick],[role=button],[class*=more i],[id*=more i]"


def has_scripts(page: Page) -> bool:
    return any("json" not in (script.attr("type") or "") for script in page.source.scripts)


def is_shell(page: Page) -> bool:
    """Asked only of a page on which neither an article nor links to articles were found."""
    graph, features = page.graph, page.features
    lines = graph.line_nodes[~graph.has(TagRole.FACT | TagRole.NOSCRIPT)[graph.line_nodes]]
    if not has_scripts(page) or (features.length - features.linked)[lines].sum() > _MAX_SHELL_WORDS:
        return False
    if features.length[lines].sum() < _BARE_WORDS or has_empty_mount(page):
        return True
    return re.search(any_of(every_language().needs_scripts), graph.text(0), re.IGNORECASE) is not None


def has_empty_mount(page: Page) -> bool:
    """Whether a box is empty that a script would put the content in, by its name or because a script names it."""
    scripted_ids = set(_QUOTED_ID.findall(_inline_code(page)))
    for element in page.source.root.select("body *"):
        is_custom = "-" in element.tag
        names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
        if not (is_custom or element.matches(_BOXES)) or _NO_MOUNT.search(f"{element.tag} {names}"):
            continue
        may_be_mount = is_custom or _MOUNT.search(f"{element.tag} {names}") or element.attr("id") in scripted_ids
        if may_be_mount and _is_empty(element):
            return True
    return False


def has_empty_box(page: Page) -> bool:
    """Whatever its name, since the script that fills it may be in another file."""
    return any(map(_is_empty, page.source.root.select(f":is({_BOXES}):is([id],[class])")))


def offers_more(page: Page) -> bool:
    """Whether a list has a "load more" button, or signs of an endless scroll."""
    if not has_scripts(page):
        return False
    root = page.source.root
    if any(map(_is_load_more_button, root.select(_CONTROLS))):
        return True
    code = _inline_code(page)
    if _SCROLL_HANDLER.search(code) and _DATA_REQUEST.search(code):
        return True
    names = [script.attr("src") or "" for script in page.source.scripts]
    names += (f"{box.attr('id')} {box.attr('class')}" for box in root.select(_BOXES))
    return _SCROLL_NAME.search(" ".join(names)) is not None


@cache
def load_more_pattern() -> str:
    """The whole label of a "load more" button, in a form that Python and JavaScript both read."""
    labels = "|".join(every_language().load_more).replace(" ", r"\s+")
    marks = r"[\s.…>»›+↓▼∨]*"
    return f"^{marks}(?:{labels}){marks}$"


def _is_load_more_button(control: Element) -> bool:
    """A link that leads to a page needs no browser."""
    label = control.attr("value") or control.text
    if not re.match(load_more_pattern(), label, re.IGNORECASE) or control.closest("nav,header,footer,aside"):
        return False
    link = control.closest("a[href]") or control.select_one("a[href]")
    return link is None or re.match(r"#|javascript:|$", link.attr("href") or "", re.IGNORECASE) is not None


def _inline_code(page: Page) -> str:
    return "\n".join(script.text for script in page.source.scripts if "json" not in (script.attr("type") or ""))


def _is_empty(box: Element) -> bool:
    return len(box.text.strip()) < _MAX_PLACEHOLDER_CHARS and box.select_one("a[href],input,h1") is None
