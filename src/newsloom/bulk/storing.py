"""Reads a WARC file into the store, from where the last run on it stopped."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path

from newsloom import clock
from newsloom.bulk.captures import Damage
from newsloom.bulk.pool import Pool
from newsloom.bulk.reading import ExtractedPage, read_saved
from newsloom.bulk.warc import captures_in, fingerprint_of
from newsloom.errors import NewsloomError, RejectedDataError, StoreError
from newsloom.extraction.classify import Rejection
from newsloom.messages import Message
from newsloom.store import Store
from newsloom.store.archives import Archive
from newsloom.store.url_records import Document, NamedBy, State, UrlKind, UrlRecord
from newsloom.templates.schema import Template
from newsloom.urls import site_of, url_key

log = logging.getLogger(__name__)

_SAVE_EVERY = 100
_TRY_AGAIN = timedelta(minutes=10)


def archive_of(store: Store, path: Path) -> Archive:
    fingerprint = fingerprint_of(path)
    absolute_path = str(path.resolve())
    archive = store.archives.find(fingerprint) or Archive(fingerprint, absolute_path)
    return replace(archive, path=absolute_path)


def store_archive(
    store: Store,
    archive: Archive,
    pool: Pool,
    report: Callable[[str], None],
    template: Template | None = None,
    models: str | Path | None = None,
    stop: threading.Event | None = None,
) -> Counter[str]:
    """Counts new, known, dropped and damaged. What is read twice after a kill is stored once."""
    counts: Counter[str] = Counter()
    if archive.done:
        return counts
    captures = islice(captures_in(Path(archive.path)), archive.records, None)
    for result in pool.map(partial(read_saved, template=template, models=models), captures):
        outcome = result if isinstance(result, Damage) else _store_or_refuse(store, result)
        if isinstance(outcome, Damage):
            report(outcome.message)
            counts["damaged"] += 1
        else:
            counts[outcome] += 1
        is_stopped = stop is not None and stop.is_set()
        if is_stopped or counts.total() % _SAVE_EVERY == 0:
            store.archives.save(replace(archive, records=archive.records + counts.total()))
        if is_stopped:
            return counts
    store.archives.save(replace(archive, records=archive.records + counts.total(), done=True, problem=None))
    return counts


def store_queued(store: Store, fingerprint: str, stop: threading.Event, models: str | Path | None) -> None:
    """For a worker. A file that this machine cannot read is left for a while, perhaps to another."""
    archive = store.archives.find(fingerprint)
    if archive is None or archive.done:
        return
    context = {"archive": archive.path}
    try:
        if fingerprint_of(Path(archive.path)) != fingerprint:
            raise NewsloomError("it is not the file that was queued")
        with Pool(0) as pool:
            counts = store_archive(
                store,
                archive,
                pool,
                lambda why: log.warning("damaged", extra=context | {"why": why}),
                models=models,
                stop=stop,
            )
        log.info("read", extra=context | counts)
    except StoreError:
        raise
    except (OSError, NewsloomError) as error:
        log.error("cannot be read", extra=context | {"error": str(error)})
        latest = store.archives.find(fingerprint) or archive
        store.archives.save(replace(latest, due_at=clock.now() + _TRY_AGAIN, problem=str(error)))


def _store_or_refuse(store: Store, read: ExtractedPage) -> str | Damage:
    """A page that the database refuses would stop every later run at the same place."""
    try:
        return _store(store, read)
    except RejectedDataError as error:
        return Damage(f"{read.article.url}: {error}")


def _store(store: Store, read: ExtractedPage) -> str:
    url = read.article.url or ""
    fetched_at = read.article.fetched_at or clock.now()
    article = replace(read.article, fetched_at=fetched_at)
    record = UrlRecord(
        url_key(url), url, site_of(url), "", UrlKind.ARTICLE, NamedBy.ARCHIVE, day=article.day, checked_at=fetched_at
    )
    kept = [Document(url, read.content_type, fetched_at, read.html)]
    if rejection := Rejection.of_kind(article.kind):
        # A crawl of the site may know the address as a section, and must go on doing so.
        if store.pages.get(record.key) is None:
            store.pages.record([replace(record, state=State.DROPPED, reason=Message(rejection.value))], kept)
        return "dropped"
    return "new" if store.add_article(record, article, kept).article else "known"
