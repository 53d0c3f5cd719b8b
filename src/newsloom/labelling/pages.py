"""The pages to label."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from newsloom import clock
from newsloom.bulk.folders import PAGE_SUFFIXES, files_in
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.store import Store
from newsloom.store.url_records import Document, NamedBy, State, UrlKind


def saved_pages(path: Path) -> Iterator[Document]:
    """Each has its file's name for an address."""
    for file in files_in(path, PAGE_SUFFIXES) if path.is_dir() else [path]:
        with file.open("rb") as opened:
            yield Document(str(file), None, clock.now(), opened.read(MAX_PAGE_BYTES + 1))


def stored_pages(
    store: Store, site: str | None, *, with_dropped: bool = False, reviewed: bool = False
) -> Iterator[tuple[Document, bool]]:
    """The first page of each, with whether it is stored as news."""
    states = [State.STORED]
    if with_dropped or reviewed:
        states.append(State.DROPPED)
    for state in states:
        for record in store.pages.all(site=site, state=state):
            if not reviewed or record.named_by is NamedBy.REVIEW:
                yield from ((page, state is State.STORED) for page in store.pages.documents(record.key)[:1])


def list_urls(store: Store, site: str) -> list[str]:
    """Lists are not kept, so they must be fetched again."""
    return [record.url for record in store.pages.all(site=site, state=State.READ) if record.kind is UrlKind.LIST]
