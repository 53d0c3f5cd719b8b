"""`newsloom extract FILE` with nothing else. Loading Typer would add half to its time."""

from __future__ import annotations

import gc
import sys
from pathlib import Path

from newsloom.cli.formats import default_format, emit, read_and_format


def extract_page(path: Path) -> None:
    """Writes the page's record, as `extracting.extract` does."""
    gc.disable()  # the imports leave no garbage, and the process ends after one page
    try:
        is_written = emit(read_and_format(path, default_format()))
    except KeyboardInterrupt:
        sys.exit(130)
    if not is_written:
        sys.exit(1)
