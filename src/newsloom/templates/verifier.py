"""Reads a site's pages with its template, and has the network look over its shoulder while there is doubt."""

from __future__ import annotations

from datetime import datetime

from newsloom.extraction.by_network import read_article
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Kind
from newsloom.templates.schema import Template
from newsloom.templates.verify import Fit, TemplateReading, read_with_template

_FIRST_PAGES = 2
_AFTER_CONTRADICTION = 10


class TemplateVerifier:
    def __init__(self, template: Template | None = None) -> None:
        self.template = template
        self._to_compare = _FIRST_PAGES

    def read(self, page: Page, models: Models, fetched_at: datetime) -> TemplateReading:
        if self.template is None:
            return TemplateReading(read_article(page, models, fetched_at), Fit.MISFIT)
        result = read_with_template(page, self.template, models, fetched_at, compare=self._to_compare > 0)
        if result.fit is Fit.CONTRADICTED and result.article.kind is Kind.NEWS:
            self._to_compare = _AFTER_CONTRADICTION
        elif result.fit is Fit.CONFIRMED:
            self._to_compare = max(0, self._to_compare - 1)
        return result
