"""Notes in a file which URLs of a list have been written to standard output, so that another run can go on."""

from __future__ import annotations

from pathlib import Path
from typing import Self

from newsloom.errors import InputError

_HEADER = "# The addresses that 'newsloom fetch' has written.\n"


class Journal:
    def __init__(self, path: Path | None) -> None:
        """With no path, nothing is noted."""
        text = path.read_text("utf-8", "replace") if path and path.exists() else ""
        if text and not text.startswith(_HEADER):
            raise InputError("{path} is not a file that --resume wrote; name another", path=path)
        *whole_lines, cut_line = text.split("\n")
        self.written = frozenset(whole_lines)
        self._file = path.open("a", encoding="utf-8", buffering=1) if path else None
        if not text:
            self._append(_HEADER)
        elif cut_line:
            # The start of one URL may be the whole of another.
            self._append(" (cut off)\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def note(self, url: str) -> None:
        self._append(f"{url}\n")

    def _append(self, text: str) -> None:
        if self._file:
            self._file.write(text)
