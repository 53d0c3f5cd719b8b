"""Reads a site's pages with its template, and has the network read them too for as long as there is doubt."""

from __future__ import annotations

from datetime import datetime

from newsloom.extraction.by_network import draft_by_network, finish_reading
from newsloom.models import Models
from newsloom.page import Page
from newsloom.records import Kind
from newsloom.templates.lessons import Lesson
from newsloom.templates.schema import Template
from newsloom.templates.tally import Outcome
from newsloom.templates.verify import Fit, TemplateReading, read_with_template

# A site may have changed since the last crawl, so the first pages of each are compared.
_FIRST_COMPARED_PAGES = 2
# A template that was wrong on one page may be wrong on the next, in a way that only a comparison shows.
_COMPARED_PAGES_AFTER_CONTRADICTION = 10


class TemplateVerifier:
    """The state of one crawl's trust in one site's template."""

    def __init__(self, template: Template | None = None) -> None:
        self.template = template
        self._pages_to_compare = _FIRST_COMPARED_PAGES

    def read(self, page: Page, models: Models, fetched_at: datetime) -> TemplateReading:
        """Reads the site's next page. With no template, every page is a misfit that the network reads."""
        if self.template is None:
            by_network = draft_by_network(page, models, fetched_at)
            return TemplateReading(finish_reading(by_network, models), Fit.MISFIT, lesson=Lesson.of(by_network, page))
        reading = read_with_template(page, self.template, models, fetched_at, compare=self._pages_to_compare > 0)
        has_lost = reading.comparison is not None and Outcome.LOST in reading.comparison.outcomes.values()
        if (has_lost or reading.fit is Fit.CONTRADICTED) and reading.article.kind is Kind.NEWS:
            self._pages_to_compare = _COMPARED_PAGES_AFTER_CONTRADICTION
        elif reading.fit is Fit.CONFIRMED and self._pages_to_compare > 0:
            self._pages_to_compare -= 1
        return reading
