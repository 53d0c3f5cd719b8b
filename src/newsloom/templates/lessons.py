"""What the network made of a page, kept for learning a template. The parsed page would take far more memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from newsloom.extraction.assemble import Draft
from newsloom.extraction.body.read import Body
from newsloom.extraction.by_network import NetworkReading
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import SelectedBody, SelectedField, Selection
from newsloom.page import Page
from newsloom.records import Article


@dataclass(frozen=True, slots=True)
class Lesson:
    """A reading without its page. Its numbers of nodes and lines hold whenever the same bytes are parsed."""

    article: Article
    selected_body: SelectedBody
    selected_fields: Mapping[str, SelectedField]
    body: Body
    article_probability: float

    @classmethod
    def of(cls, reading: NetworkReading, page: Page) -> Lesson | None:
        """None if the network has read only a part of the page, as behind a dialog."""
        draft = reading.draft
        if draft.page is not page:
            return None
        return cls(draft.article, draft.selection.body, draft.selection.fields, draft.body, reading.article_probability)

    def on(self, page: Page) -> NetworkReading:
        """The reading, given its page again."""
        selection = Selection(page, self.selected_body, self.selected_fields)
        values = ValueReader.for_body(page, self.selected_body.lines, self.article.fetched_at)
        return NetworkReading(Draft(self.article, selection, self.body, values), self.article_probability)
