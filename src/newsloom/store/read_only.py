"""Opens an SQLite file in a folder that we may not write to, such as a backup's or another user's."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from newsloom.errors import StoreError


def is_in_read_only_folder(path: Path) -> bool:
    return path.is_file() and not os.access(path.resolve().parent, os.W_OK)


class ReadOnlyFile:
    """SQLite needs two files beside a database in WAL mode even to read it, and here it cannot make them."""

    def __init__(self, path: Path, lock_wait_seconds: float) -> None:
        self._path = path.resolve()
        self._lock_wait_seconds = lock_wait_seconds
        self._copy_folder: TemporaryDirectory[str] | None = None
        self._is_upgrading = False
        # A run that was killed left its latest writes in the log, which can only be read where its index can be made.
        if self._beside("-wal").exists() and not self._beside("-shm").exists():
            with self._moving_to_copy() as copy:
                shutil.copyfile(self._path, copy)
                shutil.copyfile(self._beside("-wal"), f"{copy}-wal")

    def connect(self) -> sqlite3.Connection:
        uri = self._path.as_uri()
        if self._copy_folder is None:
            # A log means that another program has the database open, and then SQLite's locks keep our reads whole.
            uri += "?mode=ro" if self._beside("-wal").exists() else "?immutable=1"
        connection = sqlite3.connect(uri, self._lock_wait_seconds, uri=True, check_same_thread=False)
        # What was written to the copy would be lost without a word.
        connection.execute(f"PRAGMA query_only = {not self._is_upgrading}")
        return connection

    @contextmanager
    def upgrading(self) -> Iterator[None]:
        """Moves to a temporary copy. Connections that are made meanwhile may write to it."""
        if self._copy_folder is None:
            with (
                closing(self.connect()) as original,
                self._moving_to_copy() as path,
                closing(sqlite3.connect(path)) as copy,
            ):
                original.backup(copy)
        self._is_upgrading = True
        try:
            yield
        finally:
            self._is_upgrading = False

    def close(self) -> None:
        if self._copy_folder:
            self._copy_folder.cleanup()

    @contextmanager
    def _moving_to_copy(self) -> Iterator[Path]:
        try:
            self._copy_folder = TemporaryDirectory(prefix="newsloom-")
            copy = Path(self._copy_folder.name, self._path.name)
            yield copy
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                "{path} is in a read-only folder, and no temporary copy could be made to read it: {cause}",
                path=self._path,
                cause=str(error),
            ) from error
        self._path = copy

    def _beside(self, suffix: str) -> Path:
        return Path(f"{self._path}{suffix}")
