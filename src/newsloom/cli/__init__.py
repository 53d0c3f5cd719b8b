"""The `newsloom` command."""

from __future__ import annotations

import gc
import os
import sys
from pathlib import Path

from newsloom.bulk.folders import is_archive
from newsloom.cli.lines import complain
from newsloom.errors import NewsloomError

COMMANDS = {
    "collect": "collecting.collect",
    "fetch": "fetching.fetch",
    "extract": "extracting.extract",
    "search": "finding.search",
    "export": "finding.export",
    "changes": "following.changes",
    "reprints": "following.reprints",
    "coverage": "stored.coverage",
    "pages": "stored.pages",
    "retry": "stored.retry",
    "dropped": "stored.dropped",
    "restore": "stored.restore",
    "drop": "stored.drop",
    "revisions": "stored.revisions",
    "copy": "stored.copy",
    "worker": "watching.worker",
    "serve": "serving.serve",
    "demo": "demo.demo",
    "label": "labelling.label",
    "train": "modelling.train",
    "rebuild": "modelling.rebuild",
    "evaluate": "modelling.evaluate",
    "reread": "modelling.reread",
    "sites": "watching.app",
    "alerts": "alerting.app",
    "templates": "templating.app",
}
"""Where in this package each command's function, or each group's Typer, is found."""

SETTINGS_FILE = Path("newsloom.toml")

# At Python's 700, looking for cycles takes a few percent of a crawl's time. Its memory stays the same with this.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


def main() -> None:
    """Runs the command line. An error that a user can mend is shown as one line."""
    try:
        _run(sys.argv[1:])
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except NewsloomError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(1)
    finally:
        gc.freeze()  # spares the collections that Python would run on its way out


def _run(arguments: list[str]) -> None:
    if _is_plain_extract(arguments):
        from newsloom.cli.one_page import extract_page

        extract_page(Path(arguments[1]))
    else:
        from newsloom.cli.application import app

        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        app()


def _is_plain_extract(arguments: list[str]) -> bool:
    """Whether it is `extract FILE` with no option or setting. Scripts run that for each page, and it needs no Typer."""
    if len(arguments) != 2 or arguments[0] != "extract" or arguments[1].startswith("-"):
        return False
    if SETTINGS_FILE.is_file() or "NEWSLOOM_SETTINGS" in os.environ or "NEWSLOOM_MODELS" in os.environ:
        return False
    return os.path.isfile(arguments[1]) and not is_archive(Path(arguments[1]))  # noqa: PTH113  (Path raises for a long URL)
