"""`newsloom extract --db`: WARC files into the store, here or by the workers."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from newsloom import clock
from newsloom.bulk.folders import is_archive
from newsloom.bulk.pool import Pool
from newsloom.bulk.storing import archive_of, store_archive
from newsloom.cli.lines import complain, tell
from newsloom.errors import InputError
from newsloom.store import Store
from newsloom.templates.schema import Template

_OUTCOMES = ("new", "known", "dropped", "damaged")


def store_archives(
    names: list[str], db: str | None, jobs: int, template: Template | None, models: Path | None, *, queue: bool
) -> int:
    """Stores or queues each archive, and gives the exit status."""
    if db is None or (queue and template):
        raise InputError("--queue needs --db, and does not go with --template")
    others = [name for name in names if "://" in name or not is_archive(Path(name))]
    if others or not names:
        other = others[0] if others else "a folder"
        raise InputError("--db takes WARC files, and {other} is none; 'newsloom collect' stores a site", other=other)
    failed = False
    with Store(db, create=True) as store, Pool(jobs) as pool:
        for name in names:
            archive = archive_of(store, Path(name))
            if archive.done:
                tell(f"{name}: read already")
            elif queue:
                store.archives.save(replace(archive, due_at=clock.now()))
                tell(f"{name}: queued")
            else:
                counts = store_archive(store, archive, pool, partial(_report, name), template, models)
                summary = ", ".join(f"{counts[outcome]} {outcome}" for outcome in _OUTCOMES)
                tell(f"{name}: {summary}")
                is_all_damaged = list(counts) == ["damaged"] and not archive.records
                failed = failed or is_all_damaged
    return int(failed)


def _report(name: str, why: str) -> None:
    complain(f"{name}: {why}")
