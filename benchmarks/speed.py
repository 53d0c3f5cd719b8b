"""Speed through the command and the HTTP API, and on large input. It needs an idle machine, and trafilatura.

python benchmarks/speed.py CORPUS [--split dev|test]
"""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from search import peak_megabytes
from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server
from served import serving
from trials import COMMAND

import newsloom
from newsloom.evaluation.corpus import read_sets
from newsloom.page.document import decode


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def whole_process(page):
    def run(command):
        with page.open("rb") as file:
            return seconds(
                subprocess.run, command, stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
            )

    peer = shutil.which("trafilatura", path=Path(sys.executable).parent)
    ours, theirs = (median(run(command) for _ in range(7)) for command in ([*COMMAND, "extract", page], [peer]))
    return ["`newsloom extract page.html`", f"{ours:.2f} s", f"`trafilatura < page.html`: {theirs:.2f} s"]


def archives(rows, folder):
    def record(row):
        block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + row.html()
        head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {row.url or 'http://news.example/'}\r\n"
        return gzip.compress(f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n", 6)

    def run(copies, jobs):
        (path := folder / "pages.warc.gz").write_bytes(records * copies)
        start = time.perf_counter()
        peak = peak_megabytes(
            subprocess.Popen([*COMMAND, "extract", path, "--jobs", str(jobs)], stdout=subprocess.DEVNULL)
        )
        return len(rows) * copies / (time.perf_counter() - start), peak

    records = b"".join(map(record, rows))
    (_, small), (one, large), (two, _) = run(2, 1), run(12, 1), run(12, 2)
    yield ["A WARC file, two jobs", f"{two:.0f} pages a second", f"one job: {one:.0f}"]
    yield [f"Memory after {12 * len(rows):,} pages", f"{large} MB", f"after {2 * len(rows):,}: {small} MB"]


def api(rows, folder):
    pages = [{"html": decode(row.html()), "url": row.url} for row in rows]
    bodies = [json.dumps(page).encode() for page in pages]
    with Server() as proxy, serving(proxy, "--db", folder / "news.db", "--no-worker") as served:
        connection = HTTPConnection("127.0.0.1", served.port)

        def post():
            for body in bodies:
                connection.request("POST", "/api/extract", body, {"Content-Type": "application/json"})
                assert connection.getresponse().read().startswith(b'{"url"')

        through_http = min(seconds(post) for _ in range(2))
    library = min(seconds(lambda: [newsloom.extract(**page) for page in pages]) for _ in range(2))
    return [
        "`POST /api/extract`, one at a time",
        f"{len(rows) / through_http:.0f} a second",
        f"the library: {len(rows) / library:.0f}",
    ]


def large_pages(rows):
    usual = [row.html() for row in rows[:100]]
    small, large = (
        seconds(lambda n=n: [newsloom.extract(html * n) for html in usual if len(html) < 10**6]) for n in (1, 10)
    )
    return ["A page ten times over", f"{large / small:.1f} times the time", "the page once"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    rows = read_sets(arguments.corpus, ["articles"], [arguments.split])
    usual = sorted((row.path for row in rows), key=lambda path: path.stat().st_size)[len(rows) // 2]
    with tempfile.TemporaryDirectory() as folder:
        lines = [whole_process(usual), *archives(rows, Path(folder)), api(rows, Path(folder)), large_pages(rows)]
    print_table("Speed", ["what", "newsloom", "beside"], lines)


if __name__ == "__main__":
    main()
