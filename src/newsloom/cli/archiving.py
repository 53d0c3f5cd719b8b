"""`newsloom extract --db`: WARC files into the store, here or by the workers."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from newsloom import clock
from newsloom.bulk.pool import Pool
from newsloom.bulk.storing import archive_of, store_archive
from newsloom.bulk.warc import is_warc
from newsloom.cli.terminal import complain, tell
from newsloom.errors import InputError
from newsloom.store import Store
from newsloom.templates.schema import Template


def store_archives(
    names: list[str], db: str | None, jobs: int, template: Template | None, models: Path | None, *, queue: bool
) -> int:
    """Gives the exit status."""
    if db is None or (queue and template):
        raise InputError("--queue needs --db, and does not go with --template")
    if other := next(
        (name for name in names if "://" in name or not is_warc(Path(name))), None if names else "a folder"
    ):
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
                tell(
                    f"{name}: " + ", ".join(f"{counts[each]} {each}" for each in ("new", "known", "dropped", "damaged"))
                )
                failed |= list(counts) == ["damaged"] and not archive.records
    return int(failed)


def _report(name: str, why: str) -> None:
    complain(f"{name}: {why}")
