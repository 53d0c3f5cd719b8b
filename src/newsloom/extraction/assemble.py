"""Turns a selection into an article, so that a field is read in the same way whoever chose its node."""

from __future__ import annotations

from dataclasses import dataclass

from newsloom.extraction.body.embeds import read_embeds
from newsloom.extraction.body.hidden import part_hidden
from newsloom.extraction.body.read import Body, read_body
from newsloom.extraction.fields.read import read_fields
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.selection import Selection
from newsloom.page import Page
from newsloom.records import Article
from newsloom.urls import site_of


@dataclass(frozen=True, slots=True)
class Draft:
    """An article whose kind and next page are still open, with the places in the page that it was read from."""

    article: Article
    selection: Selection
    body: Body
    values: ValueReader

    @property
    def page(self) -> Page:
        return self.selection.page


def assemble(selection: Selection, values: ValueReader, read_by: str | None = None) -> Draft:
    """Reads the selected nodes. `values` is the page's reader, which remembers what was read while selecting."""
    source = selection.page.source
    fields = read_fields(selection.fields, values)
    body = read_body(selection, values.language)
    blocks, hidden_blocks = part_hidden(selection.page.graph, body.lines, body.blocks)
    evidence = dict(fields.evidence)
    if len(body.lines):
        evidence["body"] = selection.body.evidence
    article = Article(
        url=source.url,
        canonical_url=source.metadata.canonical_url,
        title=fields.title,
        source=fields.source,
        section=source.metadata.section,
        language=values.language,
        published=fields.published,
        modified=fields.modified,
        authors=fields.authors,
        blocks=blocks,
        paywalled=body.paywalled,
        site=site_of(source.url) if source.url else None,
        fetched_at=values.fetched_at,
        read_by=read_by,
        evidence=evidence,
        summary=body.summary or source.metadata.description,
        tags=source.metadata.tags,
        site_name=source.metadata.site_name,
        embeds=read_embeds(selection, body.lines),
        other_blocks=body.other_blocks + hidden_blocks,
    )
    return Draft(article, selection, body, values)
