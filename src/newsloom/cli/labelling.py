"""`newsloom label`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.correction_report import show_preview
from newsloom.cli.label_report import Report
from newsloom.cli.lines import complain, tell
from newsloom.cli.terminal import Db, Delay, site_named
from newsloom.defaults import DB, DELAY_SECONDS
from newsloom.errors import FetchError, InputError

if TYPE_CHECKING:
    from newsloom.labelling.teachers import Labels
    from newsloom.page import Page
    from newsloom.store import Store
    from newsloom.store.url_records import Document

TitleCss = Annotated[list[str] | None, typer.Option(metavar="CSS", help="The selector of the headline.")]
PublishedCss = Annotated[list[str] | None, typer.Option(metavar="CSS", help="The selector of the time of publication.")]
AuthorsCss = Annotated[list[str] | None, typer.Option(metavar="CSS", help="The selector of the byline.")]
BodyCss = Annotated[list[str] | None, typer.Option(metavar="CSS", help="The selector of the story's text.")]
LeftOutCss = Annotated[list[str] | None, typer.Option(metavar="CSS", help="Leave this element out of the text.")]
SourceCss = Annotated[
    list[str] | None, typer.Option("--source", metavar="CSS", help="The selector of the credited outlet.")
]
LeftOutText = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="Leave out this line; a * at its end stands for any text.")
]


def label(
    source: Annotated[
        str | None, typer.Argument(metavar="SITE|FOLDER", help="A stored site, or a folder of saved pages.")
    ] = None,
    title: TitleCss = None,
    published: PublishedCss = None,
    authors: AuthorsCss = None,
    outlet: SourceCss = None,
    body: BodyCss = None,
    leave_out: LeftOutCss = None,
    leave_out_text: LeftOutText = None,
    stories: Annotated[
        list[str] | None, typer.Option(metavar="CSS", help="The selector of a list's links to stories.")
    ] = None,
    sections: Annotated[
        list[str] | None, typer.Option(metavar="CSS", help="The selector of a list's links to sections.")
    ] = None,
    news: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Label pages whose URL contains this as news.")
    ] = None,
    noise: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Label pages whose URL contains this as noise.")
    ] = None,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="Label what you restored as news, and what you dropped as noise.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The folder to which the labels are added.")] = Path(
        "labels"
    ),
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="Label at most N pages.")] = 500,
    url: Annotated[str | None, typer.Option(metavar="URL", help="The URL of saved pages that name none.")] = None,
    pin: Annotated[
        bool, typer.Option("--pin", help="Also save the selectors as corrections in the site's template, and pin it.")
    ] = False,
    db: Db = DB,
    delay: Delay = DELAY_SECONDS,
) -> None:
    """Label pages in bulk, to train or measure the models.

    One run labels one thing: a story's fields by selectors, a list's links by --stories and --sections, or news and
    noise by patterns. With none of these, the site's live template labels the fields. To label links, a stored site's
    lists are fetched again. Selectors and
    patterns may be repeated, and * in a pattern stands for any text. See docs/teaching.md.
    """
    from newsloom.labelling import pages
    from newsloom.labelling.folder import LabelFolder
    from newsloom.labelling.teachers import ByClass, ByFields, ByLinks, ByTemplate, Teacher
    from newsloom.maintenance.template_editing import PREVIEWED_ARTICLES
    from newsloom.store import Store
    from newsloom.urls import parse_user_url

    fields = {"title": title, "published": published, "authors": authors, "source": outlet, "body": body}
    parts = {"leave_out": leave_out, "leave_out_text": leave_out_text}
    typed = {name: each for name, each in (fields | parts).items() if each}
    by_links = bool(stories or sections)
    by_class = bool(news or noise or reviewed)
    ways = [bool(typed), by_links, by_class]
    if ways.count(True) > 1 or (by_links and not (stories and sections)):
        raise InputError("label one thing at a time: a story's fields, --stories with --sections, or news and noise")
    if pin and not typed:
        raise InputError("--pin needs a selector for a story's field, or something to leave out")
    if source is None and not reviewed:
        raise InputError("name a stored site or a folder of pages")
    saved = Path(source) if source and "://" not in source and Path(source).exists() else None
    site = site_named(source) if source and not saved else None
    default_url = parse_user_url(url) if url else None
    folder = LabelFolder(out)
    report = Report()
    sample: list[Document] = []

    with ExitStack() as stack:
        store = cache(lambda: stack.enter_context(Store(db, create=pin and saved is not None)))
        teacher: Teacher
        if by_class:
            teacher = ByClass(news or (), noise or (), reviewed)
        elif by_links:
            teacher = ByLinks(tuple(stories or ()), tuple(sections or ()))
        else:
            teacher = ByFields(typed) if typed else ByTemplate(store(), site)
        found: Iterator[tuple[Document, bool]]
        if saved:
            found = ((each, True) for each in pages.saved_pages(saved))
        elif by_links:
            found = ((each, False) for each in _fetched(pages.list_urls(store(), site or ""), site or "", delay))
        else:
            found = pages.stored_pages(store(), site, with_dropped=by_class, reviewed=reviewed)
        for document, is_news in found:
            page = _parsed(document, None if saved else document.url, default_url)
            if page is None:
                continue
            if len(sample) < PREVIEWED_ARTICLES:
                sample.append(document)
            own = page.source.url
            labels = teacher.labels(page, own or document.url, is_news)
            report.add(document.url, own, labels, teacher.wanted)
            if labels:
                kind = "section" if by_links else _kind_of(labels)
                folder.add(document, own, labels, kind, teacher.way, Path(source or "").resolve().name)
            if report.labelled == limit:
                break
        # What is left out labels nothing by itself.
        if teacher.wanted or not pin:
            report.show(by_links and saved is not None)
            folder.save()
            tell(f"labelled {report.labelled} of {report.pages} pages in {out}")
        if pin:
            _pin(store(), site or report.site, typed, sample)


def _kind_of(labels: Labels) -> str:
    return "other" if labels.get("class") == "other_noise" else "article"


def _parsed(document: Document, url: str | None, default_url: str | None) -> Page | None:
    from newsloom.page import Page

    try:
        page = Page.parse(document.html, url, document.content_type)
        if default_url and not page.source.url:
            return Page.parse(document.html, default_url)
        return page
    except InputError as error:
        complain(f"{document.url}: {error}")
        return None


def _pin(store: Store, site: str | None, selectors: dict[str, list[str]], sample: list[Document]) -> None:
    from newsloom.maintenance.template_editing import TemplateEditor
    from newsloom.models import Models
    from newsloom.templates.schema import Corrections

    if site is None:
        raise InputError("the pages are not of one known site, so nothing was pinned; give --url")
    editor = TemplateEditor(store, site, Models.found_in(None))
    preview = editor.preview_on(Corrections.from_dict(selectors), [[document] for document in sample])
    show_preview(preview)
    tell(f"{site}: {editor.save(preview, pin=True)}")


def _fetched(urls: list[str], site: str, delay_seconds: float) -> Iterator[Document]:
    from newsloom.reader.session import Session

    with Session(delay_seconds, None, {}) as session:
        for url in urls:
            try:
                yield session.list_at(url, site)
            except FetchError as error:
                complain(f"{url}: {error}")
