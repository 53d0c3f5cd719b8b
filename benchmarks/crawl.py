"""Collects the corpus's crawlable sites through its replay server, with the `newsloom` command.

python benchmarks/crawl.py CORPUS TOOLS [--verbose]        TOOLS is the folder with the corpus's replay.py
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import print_table

from newsloom.store import Store
from newsloom.urls import url_key

GROUPS = ("sportsofboston", "drawerb", "ucf", "linuxcn", "sina-news")


def measure(replay, corpus, group, verbose):
    rows = replay.rows_of(corpus, group)
    row_at = {url_key(url): row for row in rows for url in [row["url"], *row.get("aliases", [])]}
    stories = {row["id"] for row in rows if row["kind"] == "article"}
    with replay.Replay(corpus, group) as server, tempfile.TemporaryDirectory() as folder:
        db, before = Path(folder, "news.db"), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, "-m", "newsloom", "collect", server.homes[group], "--db", db, "--delay", "0"]
        subprocess.run(command, env=os.environ | server.environment, check=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        reached = {row_at[key]["id"] for _, url, _ in server.requests if (key := url_key(url)) in row_at} & stories
        with Store(db) as store:
            stored = [row_at[url_key(article.url)] for article in store.articles()]
            reasons = {entry.key: f"{entry.state}: {entry.reason}" for entry in store.pages.all()}
    ids = {row["id"] for row in stored}
    for row in rows if verbose else ():
        if (row["id"] in stories) != (row["id"] in ids):
            print(
                row["kind"], row["url"], row["labels"].get("title"), reasons.get(url_key(row["url"])), file=sys.stderr
            )
    counts = len(stories), len(reached), len(ids & stories), len(stored) - len(ids & stories), len(server.requests)
    return [group, *counts, f"{seconds:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tools", type=Path)
    parser.add_argument("--verbose", action="store_true", help="name each page that was wrongly stored or left out")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.tools))
    import replay

    header = ["site", "stories", "reached", "stored", "anything else stored", "requests", "processor seconds"]
    print_table("Crawls", header, [measure(replay, arguments.corpus, group, arguments.verbose) for group in GROUPS])


if __name__ == "__main__":
    main()
