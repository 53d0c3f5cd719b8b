"""Collects the corpus's redesigned sites before and after the change, through a replay server.

python benchmarks/redesigns.py CORPUS
"""

import argparse
import os
import tempfile
from pathlib import Path

from replay import Replay, rows_of
from tables import print_table

import newsloom
from newsloom.api.collection import check_sites, collect_sites
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.evaluation import fields_of
from newsloom.evaluation.metrics import comparable, score
from newsloom.store import Store
from newsloom.urls import site_of, url_key

REDESIGNS = [("wicket-2015", "wicket-2024"), ("qq-2008", "qq-2011"), ("seantis-2017", "seantis-2026")]


def collect(server, home, db):
    """How many requests had been made when each template event happened."""
    summary, start = CrawlSummary(home), len(server.requests)
    seen = []
    server.fault = lambda *_: seen.extend([len(server.requests) - start] * (len(summary.events) - len(seen)))
    list(collect_sites([summary], db, CrawlOptions(0)))
    return list(zip(summary.events, [*seen, len(server.requests) - start], strict=False))


def with_a_tenth_edited_or_gone(server, rows):
    for number, row in enumerate(rows[::10]):
        page = server.pages.pop(comparable(row["url"]))
        if number % 2:
            server.pages[comparable(row["url"])] = page.replace(
                b"</p>", b" Corrected since it was first published.</p>"
            )


def measure(corpus, old, new, db):
    rows = {group: rows_of(corpus, group) for group in (old, new)}
    with Replay() as server:
        os.environ.update(server.as_proxy)
        home = server.publish(rows[old])
        collect(server, home, db)
        site = site_of(home)
        calm = [check.outcome for check in check_sites(site, db, 0)]
        with_a_tenth_edited_or_gone(server, rows[old])
        calm += [check.outcome for check in check_sites(site, db, 0)]
        home = server.publish(rows[new])
        healed = [f"within {requests} requests" for event, requests in collect(server, home, db) if event.version]
        healed = healed or [
            f"at the check ({c.outcome})" for c in check_sites(site, db, 0) if c.events[-1].version == 2
        ]
    row_at = {url_key(row["url"]): row for group in (new, old) for row in rows[group]}
    with Store(db) as store:
        stored = [(row_at[url_key(article.url)], article) for article in store.articles()]
    alone = [(row, newsloom.extract(row["path"].read_bytes(), row["url"])) for row, _ in stored]
    scores = [score([(row["labels"], fields_of(article)) for row, article in each]) for each in (alone, stored)]
    figures = [" → ".join(f"{each[name].f1:.3f}" for each in scores) for name in ("body", "title")]
    return [f"{old} → {new}", len(stored), *figures, ", ".join(calm), ", ".join(healed) or "never"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        lines = [measure(arguments.corpus, old, new, Path(folder, f"{old}.db")) for old, new in REDESIGNS]
    header = ["site", "stored", "body", "title", "checks: as it was, a tenth edited or gone", "new template live"]
    print_table("Redesigns; F1 of the network alone → as stored", header, lines)


if __name__ == "__main__":
    main()
