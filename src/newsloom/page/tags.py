"""What the graph knows about HTML's tags."""

from enum import IntFlag, auto

import numpy as np

from newsloom.page.arrays import ints

FACT = "newsloom-fact"
"""The tag of an element that is added to a page for one fact of its metadata."""
FACTS = "newsloom-facts"
"""The tag of the element that holds those."""


class TagRole(IntFlag):
    """What an element is. Everything inside it inherits these."""

    LINK = auto()
    H1 = auto()
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    CELL = auto()
    QUOTE = auto()
    CODE = auto()
    STRONG = auto()
    EMPHASIS = auto()
    FIGURE = auto()
    CAPTION = auto()
    ARTICLE = auto()
    MAIN = auto()
    NAV = auto()
    HEADER = auto()
    FOOTER = auto()
    ASIDE = auto()
    FORM = auto()
    CONTROL = auto()
    NOSCRIPT = auto()
    TIME = auto()
    FACT = auto()
    HIDDEN = auto()
    PROFILE = auto()
    """A link to a person's page."""


_ROLES = {
    TagRole.LINK: "a",
    TagRole.H1: "h1",
    TagRole.HEADING: "h1 h2 h3 h4 h5 h6",
    TagRole.PARAGRAPH: "p",
    TagRole.ITEM: "li dd dt",
    TagRole.CELL: "td th",
    TagRole.QUOTE: "blockquote",
    TagRole.CODE: "pre",
    TagRole.STRONG: "b strong",
    TagRole.EMPHASIS: "i em small",
    TagRole.FIGURE: "figure",
    TagRole.CAPTION: "figcaption",
    TagRole.ARTICLE: "article",
    TagRole.MAIN: "main",
    TagRole.NAV: "nav menu",
    TagRole.HEADER: "header",
    TagRole.FOOTER: "footer",
    TagRole.ASIDE: "aside",
    TagRole.FORM: "form",
    TagRole.CONTROL: "button label dialog video audio",
    TagRole.NOSCRIPT: "noscript",
    TagRole.TIME: "time",
    TagRole.FACT: FACTS,
}
_BLOCKS = (
    "address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main marquee menu nav noscript ol p pre "
    f"section summary table tbody td tfoot th thead tr ul {FACTS} {FACT}"
).split()
_INLINE = "a abbr amp-img audio b cite code em font i img input label picture small span strong sup time u video"

BLOCK_TAGS = frozenset(_BLOCKS)
NAMES = ("", *_BLOCKS, *_INLINE.split())
"""A tag's number is its place here; 0 stands for every other tag."""
NUMBER = {name: number for number, name in enumerate(NAMES)}
IS_BLOCK = np.array([name in _BLOCKS for name in NAMES])
IS_IMAGE = np.array([name in {"img", "amp-img"} for name in NAMES])
ROLES_OF = ints(sum(role.value for role, tags in _ROLES.items() if name in tags.split()) for name in NAMES)
