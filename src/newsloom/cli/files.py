"""The files that commands write: output that appears only once it is whole, and cursors."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from newsloom.errors import InputError


def read_cursor(path: Path, key: str, end: int) -> int:
    """0 if there is no such file yet. Each command has its own key, so that it refuses another's cursor."""
    if not path.parent.is_dir():
        raise InputError("the folder of {path} does not exist", path=path)
    try:
        read_to = int(json.loads(path.read_bytes())[key]) if path.exists() else 0
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError("{path} is not a file that --cursor wrote; name another", path=path) from error
    if read_to > end:
        raise InputError("{path} is ahead of this database, so it belongs to another", path=path)
    return read_to


def write_cursor(path: Path, key: str, value: int) -> None:
    with written(path) as file:
        file.write(json.dumps({key: value}).encode())


@contextmanager
def written(path: Path | None) -> Iterator[BinaryIO]:
    """A file is replaced only once all of it is written."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    elif path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
    else:
        fresh = path.with_name(f"{path.name}.part")
        try:
            with fresh.open("wb") as file:
                yield file
            fresh.replace(path)
        finally:
            fresh.unlink(missing_ok=True)
