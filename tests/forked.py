"""Runs a `newsloom` command in a process of its own, which is forked from one that has done the imports.

Importing takes longer than most commands, and the tests run hundreds.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

_STREAMS = ("stdin", "stdout", "stderr")
_IMPORTED = [
    "alembic.command",
    "feedparser",
    "newsloom.api.collection",
    "newsloom.cli",
    "newsloom.exports",
    "newsloom.worker",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "forked",
]

_context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_context.set_forkserver_preload(_IMPORTED)


def run_command(arguments, stdin=b""):
    """Like `subprocess.run`, with the output as text."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in _STREAMS]
        files[0].write_bytes(stdin)
        process = _context.Process(target=_run, args=(arguments, dict(os.environ), files))
        process.start()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(file.read_bytes().decode() for file in files[1:]))


def _run(arguments, environment, files):
    from newsloom.cli import main

    os.environ.clear()
    os.environ.update(environment)
    for number, (name, file) in enumerate(zip(_STREAMS, files, strict=True)):
        mode = "r" if name == "stdin" else "w"
        with file.open(mode) as opened:
            os.dup2(opened.fileno(), number)
        setattr(sys, name, os.fdopen(number, mode, encoding="utf-8", closefd=False))
    sys.argv = ["newsloom", *arguments]
    main()
