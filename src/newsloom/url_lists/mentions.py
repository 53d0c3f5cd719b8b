"""Finds the URLs in a line that a person typed, without the words and punctuation around them."""

from __future__ import annotations

import re

_HAN = "\u3400-\u9fff"
_ENDS = r'\s<>"`“”‘’「」『』【】《》（），。；：！？、…｜\u200b'
# A Chinese headline in a path keeps its punctuation. A comma before the next URL, or after a folder, ends it.
_PATH = rf"(?:(?![,;|]\s*https?:|(?<=/)[,;|]|\]\()[^{_ENDS}]|(?<=[{_HAN}])[，：！？、](?=[{_HAN}]))*"
_WITH_SCHEME = rf"https?[:：]//[^{_ENDS}/?#,;|()]+"
_BARE = r"(?<![\w@./\\-])(?://)?(?:[\w-]+\.)+(?:xn--[a-z\d-]+|[^\W\d_]{2,})(?![\w.-]*[@\w]|[:：]//)(?::\d+)?"
_URL = re.compile(rf"(?:(?P<scheme>{_WITH_SCHEME})|{_BARE})(?:[/?#]{_PATH})?", re.IGNORECASE)
# A comment; the label of a Markdown link; and the number of a list's item, which looks like part of a host.
_NO_URL = re.compile(r"\s#[^\t]*|\[[^\[\]]*\](?=\(\S)|^\d+\.(?=www\.|https?:)", re.IGNORECASE)
_NAME_BEFORE_HOST = re.compile(rf"^[{_HAN}]+(?=[a-z\d][a-z\d-]+\.)", re.IGNORECASE)
_NAME_AFTER_HOST = re.compile(rf"^((?:https?://)?[a-z\d.:-]+[a-z\d])[{_HAN}]+$", re.IGNORECASE)
# Wikipedia's own brackets follow an underscore.
_NOTE_IN_BRACKETS = re.compile(rf"(?<!_)\([{_HAN}][^/]{{0,100}}$")
_IMAGE = re.compile(r"\.(?:png|jpe?g|gif|svg|ico|webp|avif)(?:$|\?)", re.IGNORECASE)
_BRACKETS = {")": "(", "]": "["}


def find_urls(text: str, *, is_prose: bool = True) -> list[str]:
    """As they are written. Unless the text is prose, a closing full stop belongs to the path."""
    if "." not in text and "//" not in text:
        return []
    text = _NO_URL.sub(" ", text)
    matches = list(_URL.finditer(text))
    with_scheme = [match for match in matches if match["scheme"]]
    if 0 < len(with_scheme) < len(matches):
        # Among other words, one without a scheme is more likely the site's name, as "Ledger.com" is.
        is_only_urls = not any(map(str.isalpha, _URL.sub("", text)))
        matches = [match for match in matches if match["scheme"] or (is_only_urls and match[0].islower())]
    urls = [_trimmed(match[0], is_prose=is_prose) for match in matches]
    return [url for url in urls if not _IMAGE.search(url)] or urls


def _trimmed(url: str, *, is_prose: bool) -> str:
    if not url.isascii():
        url = _NAME_BEFORE_HOST.sub("", url)
        url = _NAME_AFTER_HOST.sub(r"\1", url)
        url = _NOTE_IN_BRACKETS.sub("", url)
    punctuation = ",;|*'.:!?" if is_prose else ",;|"
    url = url.rstrip(punctuation)
    for closing, opening in _BRACKETS.items():
        url = _before_unopened(url, opening, closing)
    return url.rstrip(punctuation)


def _before_unopened(url: str, opening: str, closing: str) -> str:
    """A bracket that was opened before the URL ends it."""
    if closing not in url:
        return url
    depth = 0
    for position, char in enumerate(url):
        if char == opening:
            depth += 1
        elif char == closing and depth == 0:
            return url[:position]
        elif char == closing:
            depth -= 1
    return url
