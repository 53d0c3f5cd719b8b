"""The patterns with which a user keeps a crawl to some URLs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from newsloom.errors import InputError

MAX_PATTERNS = 200
MAX_PATTERN_CHARS = 500


@dataclass(frozen=True)
class UrlFilter:
    """A pattern matches any URL that holds it, in either case, and `*` stands for any text."""

    include: tuple[str, ...] = ()
    """If there are any, an article's URL must match one. Lists are read all the same, since they lead to articles."""
    exclude: tuple[str, ...] = ()
    """No URL that matches one is fetched."""

    @classmethod
    def typed(cls, include: str | Iterable[str] | None, exclude: str | Iterable[str] | None) -> UrlFilter:
        return cls(_checked(include), _checked(exclude))

    def leaves_out(self, url: str, *, is_article: bool) -> bool:
        if not self.include and not self.exclude:
            return False
        text = _comparable(url)
        if any(_matches(pattern, text) for pattern in self.exclude):
            return True
        return is_article and bool(self.include) and not any(_matches(pattern, text) for pattern in self.include)

    def __str__(self) -> str:
        options = [f"--include {pattern}" for pattern in self.include]
        options += [f"--exclude {pattern}" for pattern in self.exclude]
        return " ".join(options)


def _checked(typed: str | Iterable[str] | None) -> tuple[str, ...]:
    texts = [typed] if isinstance(typed, str) else typed or ()
    patterns = tuple(dict.fromkeys(text.strip() for text in texts if text.strip()))
    if len(patterns) > MAX_PATTERNS:
        raise InputError("there are more than {limit} patterns", limit=MAX_PATTERNS)
    for pattern in patterns:
        if len(pattern) > MAX_PATTERN_CHARS or not pattern.isprintable():
            raise InputError("a pattern must be one line of at most {limit} characters", limit=MAX_PATTERN_CHARS)
        # Taken literally, a regular expression would match nothing, and so quietly leave out all or none.
        if any(mark in pattern for mark in ("\\", "^", "|", ".*/", "/.*", ".+")) or pattern.endswith("$"):
            raise InputError(
                "{pattern!r} looks like a regular expression; write a part of the address, with * for any text",
                pattern=pattern,
            )
    return patterns


def _matches(pattern: str, text: str) -> bool:
    position = 0
    for part in _comparable(pattern).split("*"):
        position = text.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return True


def _comparable(text: str) -> str:
    """A site's links may have either scheme, whichever the user copied."""
    return unquote(text).casefold().removeprefix("http://").removeprefix("https://")
