"""Collects the corpus's crawlable sites through a replay server, with the `newsloom` command.

python benchmarks/crawl.py CORPUS [--verbose]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from replay import Replay, rows_of, urls_of
from tables import print_table

from newsloom.store import Store
from newsloom.urls import url_key

GROUPS = ("sportsofboston", "drawerb", "ucf", "linuxcn", "sina-news")


def measure(corpus, group, verbose):
    rows = rows_of(corpus, group)
    row_at = {url_key(url): row for row in rows for url in urls_of(row)}
    articles = {row["id"] for row in rows if row["kind"] == "article"}
    with Replay() as server, tempfile.TemporaryDirectory() as folder:
        db, before = Path(folder, "news.db"), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "newsloom", "collect", server.publish(rows), "--db", db, "--delay", "0"]
        subprocess.run(command, env=os.environ | server.as_proxy, check=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        requested = {url_key(request.target) for request in server.requests}
        reached = {row_at[key]["id"] for key in requested & row_at.keys()} & articles
        with Store(db) as store:
            stored = [row_at[url_key(article.url)] for article in store.articles()]
            reasons = {entry.key: f"{entry.state}: {entry.reason}" for entry in store.pages.all()}
    ids = {row["id"] for row in stored}
    for row in rows if verbose else ():
        if (row["id"] in articles) != (row["id"] in ids):
            print(
                row["kind"], row["url"], row["labels"].get("title"), reasons.get(url_key(row["url"])), file=sys.stderr
            )
    counts = len(articles), len(reached), len(ids & articles), len(stored) - len(ids & articles), len(server.requests)
    return [group, *counts, f"{seconds:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verbose", action="store_true", help="name each page that was wrongly stored or left out")
    arguments = parser.parse_args()

    header = ["site", "articles", "reached", "stored", "anything else stored", "requests", "processor seconds"]
    print_table("Crawls", header, [measure(arguments.corpus, group, arguments.verbose) for group in GROUPS])


if __name__ == "__main__":
    main()
