"""What an alert says of an article, and its form as mail. A page's text must stay text in every form."""

from __future__ import annotations

import re
from dataclasses import dataclass
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from newsloom import clock
from newsloom.records import Article
from newsloom.records.alerts import Alert
from newsloom.store.search.hits import Hit
from newsloom.store.search.query import Query

# Three such lines stay far below the smallest limit on a message, Feishu's 20 KB.
_MAX_LINE_CHARS = 400
_BREAKS_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


@dataclass(frozen=True)
class Notice:
    id: str
    """The same in each attempt, so that a receiver can tell a repeat."""
    alert: Alert
    article: Article
    is_test: bool = False

    @classmethod
    def of(cls, alert: Alert, article: Article) -> Notice:
        return cls(f"{alert.key}-{article.id}", alert, article)

    @property
    def headline(self) -> str:
        return _one_line(self.article.title or self.url)

    @property
    def url(self) -> str:
        return self.article.url or ""

    @property
    def excerpt(self) -> str:
        """The passages that match."""
        hit = Hit(self.article.id or 0, self.article, query_of(self.alert))
        return _one_line(" ".join(passage.text for passage in hit.passages))

    @property
    def footer(self) -> str:
        """It has "newsloom" in it, for the bots that take only messages with a keyword."""
        article = self.article
        parts = [article.site, article.published, f"newsloom: {self.alert.words[:100]}", self.id]
        return _one_line(" · ".join(filter(None, parts)))


def query_of(alert: Alert) -> Query:
    return Query.typed(alert.words, **alert.filters)


def as_mail(notice: Notice, sender: str) -> EmailMessage:
    message = EmailMessage(SMTP.clone(cte_type="7bit", refold_source="none"))
    message["From"] = sender
    message["To"] = notice.alert.receiver
    # Given as plain text, a headline that looks like an encoded word would be decoded, perhaps into a line break.
    message.set_raw("Subject", Header(notice.headline, "utf-8", header_name="Subject").encode(linesep="\r\n"))
    message["Date"] = format_datetime(clock.now())
    message["Message-ID"] = f"<{notice.id}@newsloom>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content("\n\n".join([notice.headline, notice.excerpt, notice.url, notice.footer]))
    return message


def _one_line(text: str) -> str:
    line = _BREAKS_AND_CONTROLS.sub(" ", text).strip()
    return line if len(line) <= _MAX_LINE_CHARS else f"{line[:_MAX_LINE_CHARS]}…"
