"""Articles a processor-second, for `newsloom collect` and its peers, with start-up and template learning.

pip install -r benchmarks/peers.txt
python benchmarks/collecting.py CORPUS [--only TOOL ...]

A loopback server has the test split's articles on many small sites, and those of `sites` on one site for each group.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from replay import Replay, list_page
from tables import print_table
from templates import groups_of

from newsloom.evaluation.corpus import read_sets
from newsloom.store import Store
from newsloom.urls import day_in

SMALL_SITE = 40
PEERS = ["trafilatura", "news-please"]


def url_for(home, row, number):
    """It keeps the date of the page's own URL, which on some sites is the only one."""
    day = day_in(row.url) if row.url else None
    folder = f"{day:%Y/%m/%d}/" if day else ""
    return f"{home}news/{folder}story-of-the-day-{number}.html"


def publish(server, sites):
    """Gives the home pages."""
    server.pages, numbers = {}, count(48210)
    homes = [f"http://site{number}.example/" for number in range(len(sites))]
    for home, rows in zip(homes, sites, strict=True):
        articles = {url_for(home, row, next(numbers)): row for row in rows}
        titles = {url: row.labels.get("title") or "What happened in the town today" for url, row in articles.items()}
        server.pages |= {url: row.html() for url, row in articles.items()}
        server.pages[home] = list_page(titles)
    return homes


def processor_seconds(server, *arguments):
    process = subprocess.Popen(
        [sys.executable, *arguments], env=os.environ | server.as_proxy, stderr=subprocess.DEVNULL
    )
    return sum(os.wait4(process.pid, 0)[2][:2])


def measure(server, homes, tool):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "articles")
        if tool == "newsloom":
            seconds = processor_seconds(server, "-m", "newsloom", "collect", *homes, "--db", out, "--delay", "0")
            with Store(out) as store:
                articles = sum(1 for _ in store.articles())
        else:
            seconds = processor_seconds(server, Path(__file__).with_name("spider.py"), tool, out, *homes)
            articles = len(out.read_bytes().splitlines())
    return [tool if tool == "newsloom" else f"Scrapy with {tool}", articles, f"{articles / seconds:.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="*", default=PEERS, choices=PEERS, help="the peers to run")
    arguments = parser.parse_args()
    rows = read_sets(arguments.corpus, ["articles"], ["test"])
    kinds = {
        "Small sites": [rows[start : start + SMALL_SITE] for start in range(0, len(rows), SMALL_SITE)],
        "Whole sites": list(groups_of(arguments.corpus, ["dev", "test"]).values()),
    }
    with Replay() as server:
        for kind, sites in kinds.items():
            homes = publish(server, sites)
            lines = [measure(server, homes, tool) for tool in ["newsloom", *arguments.only]]
            print_table(f"{kind}, {len(sites)}", ["tool", "articles", "a processor-second"], lines)


if __name__ == "__main__":
    main()
