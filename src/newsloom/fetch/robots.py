"""Reads robots.txt, and remembers what it said."""

from __future__ import annotations

import codecs
import re
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from protego import Protego

from newsloom import clock
from newsloom.fetch.transport import AGENT_NAME

ROBOTS_LIFETIME = timedelta(hours=24)
"""As RFC 9309 has it."""
MAX_CACHED_RULES = 200_000
"""About 60 MB. It is room for 2,000 hosts with three times the rules of a usual news site."""

# RFC 9309 has crawlers read at least 500 KiB.
_MAX_ROBOTS_CHARS = 512 * 1024
# With a longer Crawl-delay, a site's articles would come faster than we may fetch them.
_MAX_CRAWL_DELAY_SECONDS = 600
# An empty file takes as much memory as this many rules.
_RULES_OF_OVERHEAD = 5
# The name is the product token, without a version such as "/1.0".
_AGENT_LINE = re.compile(r"user[-_ ]?agent[\s:]+(?:\**([a-z][a-z_-]*)|(\*))?", re.IGNORECASE)
_SITEMAP_LINE = re.compile(r"site-?maps?\b", re.IGNORECASE)
_RULE_LINE = re.compile(r"allow|di[sa]|crawl|request|visit", re.IGNORECASE)


@dataclass
class Robots:
    """What one origin's robots.txt says to us."""

    rules: Protego
    size: int
    """In rules."""
    expires_at: datetime
    answered_at: float = field(default_factory=time.monotonic)
    """When the origin last answered, so that its Crawl-delay also binds the next client that finds this in a cache."""

    @classmethod
    def parse(cls, data: bytes) -> Robots:
        lines = _lines_for_us(_decoded(data)[:_MAX_ROBOTS_CHARS])
        return cls(Protego.parse("\n".join(lines)), len(lines) + _RULES_OF_OVERHEAD, clock.now() + ROBOTS_LIFETIME)

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, AGENT_NAME)

    @property
    def sitemaps(self) -> list[str]:
        return list(self.rules.sitemaps)

    @property
    def crawl_delay_seconds(self) -> float:
        return min(self.rules.crawl_delay(AGENT_NAME) or 0, _MAX_CRAWL_DELAY_SECONDS)


Route = tuple[str, str | None]
"""An origin, and the proxy that it is reached through."""


class RobotsCache:
    """Forgets what was used longest ago when it is full. Threads may share it."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Route, Robots] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, route: Route) -> Robots | None:
        with self._lock:
            robots = self._entries.get(route)
            if robots is None or not clock.is_pending(robots.expires_at, ROBOTS_LIFETIME):
                return None
            self._entries.move_to_end(route)
            return robots

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._size = 0

    def put(self, route: Route, robots: Robots) -> None:
        with self._lock:
            if earlier := self._entries.pop(route, None):
                self._size -= earlier.size
            self._entries[route] = robots
            self._size += robots.size
            while self._size > MAX_CACHED_RULES:
                _, oldest = self._entries.popitem(last=False)
                self._size -= oldest.size


def _decoded(data: bytes) -> str:
    """The file should be UTF-8. Windows editors also write UTF-16, which shows in its zero bytes."""
    if b"\0" not in data[:4]:
        return data.decode("utf-8-sig", "replace")
    is_big_endian = data.startswith((codecs.BOM_UTF16_BE, b"\0"))
    return data.decode("utf-16-be" if is_big_endian else "utf-16-le", "replace").removeprefix("\ufeff")


def _lines_for_us(text: str) -> list[str]:
    """The sitemaps, and as one group the rules for our name or, if no group has it, those for everyone.

    Protego would take "news" for our name and "newsloom/1.0" for another, and keep every other crawler's rules.
    """
    sitemaps = []
    rules: dict[str, list[str]] = {}
    agents: set[str] = set()
    has_rules = False
    for line in map(str.strip, text.splitlines()):
        if agent := _AGENT_LINE.match(line):
            if has_rules:
                agents = set()
                has_rules = False
            name = (agent[1] or agent[2] or "").lower()
            if name in (AGENT_NAME, "*"):
                agents.add(name)
                rules.setdefault(name, [])
        elif _SITEMAP_LINE.match(line):
            sitemaps.append(line)
        elif _RULE_LINE.match(line):
            has_rules = True
            for name in agents:
                rules[name].append(line)
    return [*sitemaps, "User-agent: *", *rules.get(AGENT_NAME, rules.get("*", []))]
