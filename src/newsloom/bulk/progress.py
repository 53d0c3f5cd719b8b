"""Notes in a file how far each WARC file has been written to standard output."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Self

from newsloom.errors import InputError

# At most this many records are written twice after a kill, as the manual promises.
_SAVE_EVERY = 50


class Progress:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing is noted."""
        self._path = path
        self._records: dict[str, int] = {}
        if path and path.exists():
            try:
                self._records = {name: int(count) for name, count in json.loads(path.read_bytes())["records"].items()}
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise InputError("{path} is not a file that --resume wrote; name another", path=path) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._save()

    def of(self, fingerprint: str) -> int:
        """How many of the archive's records have been written."""
        return self._records.get(fingerprint, 0)

    def advance(self, fingerprint: str) -> None:
        """Notes that one more record has been written."""
        if self._path:
            self._records[fingerprint] = self.of(fingerprint) + 1
            sys.stdout.flush()  # so that a kill leaves no half line, and nothing is noted that is not written
            if self.of(fingerprint) % _SAVE_EVERY == 0:
                self._save()

    def _save(self) -> None:
        if self._path:
            fresh = self._path.with_name(f"{self._path.name}.new")
            fresh.write_text(json.dumps({"records": self._records}))
            fresh.replace(self._path)
