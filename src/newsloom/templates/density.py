"""The body by text density. It knows nothing of the network, so it is a second witness for templates."""

import re

from turbohtml import unescape

from newsloom.page.document import Source
from newsloom.page.tags import FACTS

_INLINE = re.compile(r"</?(?:a|b|i|em|strong|span|font|code)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
_GAP = re.compile(r"(?:<[^<>]*>\s*){4,}")


def densest_text(source: Source) -> str:
    """Tags become separators, blocks fewer than four apart are merged, and the longest is the body."""
    shown_html = source.root.html.partition(f"<{FACTS}")[0]
    blocks = _GAP.split(_INLINE.sub("", shown_html))
    texts = (" ".join(_TAG.sub(" ", block).split()) for block in blocks)
    return unescape(max(texts, key=len))
