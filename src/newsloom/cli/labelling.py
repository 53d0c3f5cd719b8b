"""`newsloom label`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom import clock
from newsloom.cli.label_report import Report
from newsloom.cli.terminal import Db, Delay, complain, site_named, tell
from newsloom.defaults import DB, DELAY_SECONDS
from newsloom.errors import FetchError, InputError

if TYPE_CHECKING:
    from newsloom.labelling.selectors import Labels
    from newsloom.store import Store
    from newsloom.store.entries import Document
    from newsloom.templates import Layout

Css = Annotated[list[str] | None, typer.Option(metavar="CSS", help="A selector; it may be repeated.")]
Pattern = Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Part of an address; * is anything.")]


def label(
    source: Annotated[str | None, typer.Argument(metavar="SITE|FOLDER", help="A stored site, or saved pages.")] = None,
    title: Css = None,
    published: Css = None,
    authors: Css = None,
    outlet: Annotated[list[str] | None, typer.Option("--source", metavar="CSS", help="The credited outlet.")] = None,
    body: Css = None,
    leave_out: Css = None,
    leave_out_text: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A line, or its start and *.")
    ] = None,
    stories: Css = None,
    sections: Css = None,
    news: Pattern = None,
    noise: Pattern = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Take the pages that were restored or dropped.")] = False,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the labels are added.")] = Path("labels"),
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most pages.")] = 500,
    url: Annotated[str | None, typer.Option(metavar="URL", help="The address of saved pages that name none.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Also save the selectors as the site's pinned template.")] = False,
    db: Db = DB,
    delay: Delay = DELAY_SECONDS,
) -> None:
    """Label pages in bulk, by selectors or patterns; with neither, by the site's live template."""
    from newsloom.addresses import typed_address
    from newsloom.labelling import pages, selectors
    from newsloom.labelling.folder import LabelFolder
    from newsloom.models import Models
    from newsloom.page import Page
    from newsloom.store import Store
    from newsloom.templates import Layout

    fields = {"title": title, "published": published, "authors": authors, "source": outlet}
    typed = {
        name: each
        for name, each in (fields | {"body": body, "leave_out": leave_out, "leave_out_text": leave_out_text}).items()
        if each
    }
    by_links, by_class = bool(stories or sections), bool(news or noise or reviewed)
    if bool(typed) + by_links + by_class > 1 or (by_links and not (stories and sections)):
        raise InputError("label one thing at a time: a story's fields, --stories with --sections, or news and noise")
    if (pin and not body) or (source is None and not reviewed):
        raise InputError("--pin needs --body" if pin else "name a stored site or a folder of pages")
    layout = replace(Layout.from_dict({"body": "*"} | typed), body=tuple(body or ()))
    Layout.from_dict({"body": [*(stories or ()), *(sections or ()), "*"]})
    is_saved = source is not None and "://" not in source and Path(source).exists()
    site = site_named(source) if source and not is_saved else None
    address, folder, report, models = typed_address(url) if url else None, LabelFolder(out), Report(), Models()

    with ExitStack() as stack:
        store = cache(lambda: stack.enter_context(Store(db, create=pin and is_saved)))
        found: Iterator[tuple[Document, bool]]
        if is_saved:
            found = ((each, True) for each in pages.saved_pages(Path(source or "")))
        elif by_links:
            found = ((each, False) for each in _fetched(pages.list_addresses(store(), site or ""), site or "", delay))
        else:
            found = pages.stored_pages(store(), site, with_dropped=by_class, reviewed=reviewed)

        def class_of(name: str, is_news: bool) -> Labels:
            matched = [kind for kind, given in (("other_noise", noise), ("news", news)) if _matches(name, given or ())]
            return {"class": matched[0]} if matched else {"class": ("other_noise", "news")[is_news]} if reviewed else {}

        for document, is_news in found:
            try:
                page = Page.parse(document.html, None if is_saved else document.url, document.content_type)
                page = Page.parse(document.html, address) if address and not page.source.url else page
            except InputError as error:
                complain(f"{document.url}: {error}")
                continue
            own = page.source.url
            if by_class:
                labels, way = class_of(own or document.url, is_news), "review" if reviewed else "pattern"
            elif by_links:
                labels, way = selectors.link_labels(page, tuple(stories or ()), tuple(sections or ())), "selectors"
            elif typed:
                labels, way = selectors.story_labels(page, layout, models), "selectors"
            else:
                live = store().templates.find(site or site_named(own or "unknown.invalid"))
                labels, way = selectors.template_labels(page, live.template, models), "template"
            report.add(
                document.url,
                own,
                labels,
                ["article_links"] if by_links else [*typed.keys() - {"leave_out", "leave_out_text"}],
            )
            if labels:
                kind = "section" if by_links else "other" if labels.get("class") == "other_noise" else "article"
                folder.add(document, own, labels, kind, way, Path(source or "").resolve().name)
            if report.labelled == limit:
                break
        report.show(by_links and is_saved)
        folder.save()
        tell(f"labelled {report.labelled} of {report.pages} pages in {out}")
        if pin:
            _pin(store(), site or report.site, layout)


def _pin(store: Store, site: str | None, layout: Layout) -> None:
    from newsloom.store.templates import Change
    from newsloom.templates import Template

    if site is None:
        raise InputError("the pages are not of one known site, so nothing was pinned; give --url")
    reason = "from the selectors of 'label', pinned"
    event = store.templates.add(site, Template((layout,), site), clock.now(), Change.IMPORTED, reason, pin=True)
    tell(f"{site}: {event}")


def _matches(address: str, patterns: Sequence[str]) -> bool:
    """Only * is special, since addresses have ? and [ of their own."""
    return any(re.search(".*".join(map(re.escape, pattern.split("*"))), address) for pattern in patterns)


def _fetched(urls: list[str], site: str, delay_seconds: float) -> Iterator[Document]:
    from newsloom.crawl.session import Session

    with Session(delay_seconds, None, {}) as session:
        for url in urls:
            try:
                yield session.list_at(url, site)
            except FetchError as error:
                complain(f"{url}: {error}")
