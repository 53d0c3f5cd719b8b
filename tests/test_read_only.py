"""A store in a folder that its reader may not write to."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from trials import publish

import newsloom

# Root may write anywhere, unless it gives up that right.
AS_READER = ["setpriv", "--bounding-set=-dac_override"] if sys.platform == "linux" and os.geteuid() == 0 else []


def run_read_only(*arguments):
    folder = Path("back up?")
    before = {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.endswith("-shm")}
    for path in [*folder.iterdir(), folder]:
        path.chmod(0o555)
    command = [*AS_READER, sys.executable, "-m", "newsloom", *arguments, "--db", folder / "news.db"]
    done = subprocess.run(command, capture_output=True, text=True)
    folder.chmod(0o755)
    assert {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.endswith("-shm")} == before
    return done


@pytest.fixture
def urls(proxy):
    publish(proxy, "courier.example", range(3))
    Path("back up?").mkdir()
    return [article.url for article in newsloom.collect("http://courier.example", "news.db", delay=0)]


@pytest.mark.parametrize("files", [[], ["-wal"], ["-wal", "-shm"]], ids=["closed", "killed", "with its index"])
def test_it_is_exported_with_what_its_log_holds(urls, files):
    with closing(sqlite3.connect("news.db", isolation_level=None)) as connection:
        connection.execute("UPDATE articles SET title = 'In the log'")
        for suffix in ["", *files]:
            shutil.copy(f"news.db{suffix}", "back up?")
    done = run_read_only("export")

    assert len(done.stdout.splitlines()) == 3, done.stderr
    assert ("In the log" in done.stdout) == bool(files)


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_one_of_an_earlier_release_is_exported(journal):
    Path("back up?").mkdir()
    with closing(sqlite3.connect("back up?/news.db")) as connection:
        connection.executescript((Path(__file__).parent / "formats" / "0005.sql").read_text("utf-8"))
        connection.execute(f"PRAGMA journal_mode = {journal}")
        [count] = connection.execute("SELECT count(*) FROM articles").fetchone()
    done = run_read_only("export")
    assert len(done.stdout.splitlines()) == count > 0, done.stderr


def test_a_write_is_refused(urls):
    shutil.copy("news.db", "back up?")
    done = run_read_only("drop", urls[0])
    assert done.returncode != 0
    assert "is read-only" in done.stderr
