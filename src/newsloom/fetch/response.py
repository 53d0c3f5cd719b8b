"""An HTTP answer."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from newsloom import clock
from newsloom.errors import FetchError
from newsloom.reasons import Reason
from newsloom.urls import host_of

_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_PASSING_STATUSES = {408, 425, 429}
_ENDING = re.compile(rb"</(?:html|body|rss|feed|rdf:RDF|urlset|sitemapindex)\s*>", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    fetched_at: datetime

    def header(self, name: str) -> str | None:
        """Only if it is plain text, which can be stored and sent back."""
        value = self.headers.get(name)
        return value if value and len(value) < 500 and value.isascii() and value.isprintable() else None

    @property
    def content_type(self) -> str | None:
        return self.header("Content-Type")

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def asks_to_slow_down(self) -> bool:
        return self.status in {429, 503}

    @property
    def retry_after_seconds(self) -> float:
        """The wait that the Retry-After header asks for, in either of its forms; 0 if there is none."""
        value = self.headers.get("Retry-After", "").strip()
        try:
            if value.isdecimal():
                return float(value)
            moment = parsedate_to_datetime(value)
        except (ValueError, OverflowError):
            return 0
        return max(0, (clock.assuming_utc(moment) - clock.now()).total_seconds())

    @property
    def is_unchanged(self) -> bool:
        return self.status == 304

    @property
    def may_pass(self) -> bool:
        """Whether the status says that a later try may do better."""
        return self.status >= 500 or self.status in _PASSING_STATUSES

    @property
    def may_be_cut(self) -> bool:
        """An answer with no stated length ends when the connection does, so only its markup can show it whole."""
        is_framed = "Content-Length" in self.headers or "Transfer-Encoding" in self.headers
        is_markup = "ml" in (self.content_type or "")
        return self.status == 200 and is_markup and not is_framed and not _ENDING.search(self.body)

    def error(self) -> FetchError:
        answer = f"{self.status} {_PHRASES.get(self.status, '')}".strip()
        return FetchError(
            Reason.HTTP_STATUS,
            host=host_of(self.url),
            answer=answer,
            lasting=not self.may_pass,
            status=self.status,
        )
