"""Speed through the command and the HTTP API, on large input, and of the other features. It needs an idle machine.

pip install -r benchmarks/peers.txt ".[all]"
python benchmarks/speed.py CORPUS [--split dev|test] [--pages N]
"""

import argparse
import gzip
import json
import math
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from http.client import HTTPConnection
from itertools import starmap
from pathlib import Path
from statistics import median

import peers
from search import peak_megabytes
from tables import print_table
from templates import TRAINING_PAGES, groups_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server
from newsroom import shell, story, story_page
from served import serving
from trials import COMMAND

import newsloom
from newsloom.clock import now
from newsloom.evaluation.corpus import read_sets
from newsloom.exports import Format, exported
from newsloom.store import Store
from newsloom.store.search.query import Query
from newsloom.store.url_records import Document, NamedBy, UrlKind, UrlRecord
from newsloom.text.encoding import decode

RENDERED = 20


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


def archives(rows, folder, pages):
    def record(row):
        block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + row.html()
        head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {row.url or 'http://news.example/'}\r\n"
        return gzip.compress(f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n", 6)

    def run(copies, jobs):
        command, start = [*COMMAND, "extract", *[path] * copies, "--jobs", str(jobs)], time.perf_counter()
        peak = peak_megabytes(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        return 2 * len(rows) * copies / (time.perf_counter() - start), peak

    (path := folder / "pages.warc.gz").write_bytes(b"".join(map(record, rows)) * 2)
    many = math.ceil(pages / (2 * len(rows)))
    (_, small), (_, large) = run(1, 1), run(many, 1)
    yield [f"Memory after {many * 2 * len(rows):,} pages", f"{large} MB", f"after {2 * len(rows):,}: {small} MB"]
    path.write_bytes(path.read_bytes() * 4)
    one, two = (4 * run(1, jobs)[0] for jobs in (1, 2))
    yield ["A WARC file, two jobs", f"{two:.0f} pages a second", f"one job: {one:.0f}"]


def templates(corpus):
    groups = [[(row.html(), row) for row in rows] for rows in groups_of(corpus, ["dev", "test"]).values()]
    start = time.perf_counter()
    learned = [newsloom.learn_template((html, row.url) for html, row in pages[:TRAINING_PAGES]) for pages in groups]
    yield ["Learning a template from 50 stories", f"{(time.perf_counter() - start) / len(groups):.1f} s", None]
    jobs = [
        (*page, template) for pages, template in zip(groups, learned, strict=True) for page in pages[TRAINING_PAGES:]
    ]
    ours, theirs = (
        min(seconds(lambda read=read: list(starmap(read, jobs))) for _ in range(2)) / len(jobs) * 1000
        for read in (
            lambda html, row, template: newsloom.extract(html, row.url, template=template),
            lambda html, row, _: peers.trafilatura(html, row),
        )
    )
    yield ["`extract` with a template", f"{ours:.1f} ms", f"trafilatura, on these small pages: {theirs:.1f} ms"]


def formats(rows, folder):
    articles = [newsloom.extract(row.html(), row.url) for row in rows]
    for name, write in (("Markdown", newsloom.Article.to_markdown), ("HTML", newsloom.Article.to_html)):
        yield [f"A story as {name}", f"{seconds(list, map(write, articles)) / len(rows) * 1000:.2f} ms", None]
    with Store(folder / "stories.db", create=True) as store:
        for number, (row, article) in enumerate(zip(rows, articles, strict=True)):
            url, site = f"http://site{number}.example/story", f"site{number}.example"
            entry, document = (
                UrlRecord(url, url, site, "", UrlKind.ARTICLE, NamedBy.USER),
                Document(url, None, now(), row.html()),
            )
            store.add_article(entry, replace(article, url=url, site=site, fetched_at=now()), [document])

        def export(format):
            return list(exported(store.finder.stream(Query()), format, store))

        for format in (each for each in Format if each is not Format.MARKDOWN):
            rate = len(rows) / min(seconds(export, format) for _ in range(2))
            yield [f"Export as {format}", f"{rate:,.0f} stories a second", None]


def rendering():
    with Server() as server:
        for number in range(RENDERED):
            server.pages |= {f"/{number}": shell("News", f"/api/{number}"), f"/api/{number}": story_page(story(number))}
        command = [*COMMAND, "extract", "--delay", "0", *(f"{server.url}/{number}" for number in range(RENDERED))]
        total = seconds(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
    return ["Rendering a page", f"{total / RENDERED:.1f} s", None]


def api(rows, folder):
    pages = [{"html": decode(row.html()), "url": row.url} for row in rows]
    bodies = [json.dumps(page).encode() for page in pages]
    with Server() as proxy, serving(proxy, "--db", folder / "news.db", "--no-worker") as served:
        connection = HTTPConnection("127.0.0.1", served.port)

        def post():
            for body in bodies:
                connection.request("POST", "/api/extract", body, {"Content-Type": "application/json"})
                assert b'"content_hash"' in connection.getresponse().read()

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
    parser.add_argument("--pages", type=int, default=100_000, help="after how many pages memory is measured")
    arguments = parser.parse_args()
    rows = read_sets(arguments.corpus, ["articles"], [arguments.split])
    usual = sorted((row.path for row in rows), key=lambda path: path.stat().st_size)[len(rows) // 2]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = [whole_process(usual), api(rows, folder), large_pages(rows), *templates(arguments.corpus)]
        lines += [*formats(rows, folder), rendering(), *archives(rows, folder, arguments.pages)]
    print_table("Speed", ["what", "newsloom", "beside"], lines)


if __name__ == "__main__":
    main()
