"""A fetched page, which is parsed and read only as far as it is asked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from newsloom.errors import InputError
from newsloom.extraction.links import Link, score_links
from newsloom.fetch.response import Response
from newsloom.messages import Message
from newsloom.models import Models
from newsloom.page import Page
from newsloom.reasons import Reason
from newsloom.records import Article
from newsloom.store.url_records import Document
from newsloom.templates.verifier import TemplateVerifier
from newsloom.templates.verify import TemplateReading

_OTHER_MEDIA_TYPES = ("image/", "audio/", "video/", "font/", "application/json", "application/javascript", "text/css")


@dataclass(frozen=True)
class FetchedPage:
    document: Document
    models: Models
    verifier: TemplateVerifier
    response: Response | None = None
    """None for a rendered page, whose shell may stay the same while what fills it changes."""
    why_unfinished: Message | None = None
    """For a list that loads more, and has entries beyond those in the document."""

    @property
    def url(self) -> str:
        """Where any redirects ended."""
        return self.document.url

    @property
    def is_rendered(self) -> bool:
        return self.response is None

    @cached_property
    def page(self) -> Page:
        content_type = (self.document.content_type or "").lower()
        if content_type.startswith(_OTHER_MEDIA_TYPES):
            raise InputError(Reason.OTHER_MEDIA_TYPE, media_type=content_type.partition(";")[0][:40])
        return self.document.parse()

    @cached_property
    def reading(self) -> TemplateReading:
        return self.verifier.read(self.page, self.models, self.document.fetched_at)

    @property
    def article(self) -> Article:
        return self.reading.article

    @cached_property
    def links(self) -> list[Link]:
        return score_links(self.page, self.url, self.models)
