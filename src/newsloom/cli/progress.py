"""Shows how far a long command has got."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from newsloom.cli.lines import tell

_LOG_EVERY_SECONDS = 10


@contextmanager
def showing_progress(lines: Callable[[], list[str]]) -> Iterator[None]:
    """Live lines on a terminal; in a log, a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        # Data must stay on standard output, which Live would take over.
        with Live(
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            get_renderable=lambda: Text("\n".join(lines())),
        ):
            yield
        return
    done = threading.Event()

    def report() -> None:
        while not done.wait(_LOG_EVERY_SECONDS):
            for line in lines():
                tell(line)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        done.set()
