"""Collects the corpus's redesigned sites before and after the change, through a replay server.

Each change is then undone, and tried once more with the two designs alternating.

python benchmarks/redesigns.py CORPUS
"""

import argparse
import os
import tempfile
from pathlib import Path

from replay import Replay, rows_of
from tables import print_table

import newsloom
from newsloom.api.collection import collect_sites
from newsloom.api.template_checks import check_sites
from newsloom.crawl.options import CrawlOptions, CrawlSummary
from newsloom.evaluation import fields_of
from newsloom.evaluation.metrics import comparable, score
from newsloom.store import Store
from newsloom.store.templates import EventKind
from newsloom.templates.apply import is_read_by_template
from newsloom.urls import site_of, url_key

REDESIGNS = [("wicket-2015", "wicket-2024"), ("qq-2008", "qq-2011"), ("seantis-2017", "seantis-2026")]


def collect(server, home, db):
    """How many requests had been made when each template event happened."""
    summary, start = CrawlSummary(home), len(server.requests)
    seen = []
    server.fault = lambda *_: seen.extend([len(server.requests) - start] * (len(summary.events) - len(seen)))
    collect_sites([summary], db, CrawlOptions(0))
    return list(zip(summary.events, [*seen, len(server.requests) - start], strict=False))


def is_learned(event):
    return event.change is EventKind.LEARNED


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
        healed = [f"within {requests} requests" for event, requests in collect(server, home, db) if is_learned(event)]
        healed = healed or [f"at the check ({c.outcome})" for c in check_sites(site, db, 0) if is_learned(c.events[-1])]
        row_at = {url_key(row["url"]): row for group in (new, old) for row in rows[group]}
        with Store(db) as store:
            stored = [(row_at[url_key(article.url)], article) for article in store.articles()]
        collect(server, server.publish(rows[old]), db)
        outcomes = ", ".join(check.outcome for check in check_sites(site, db, 0))
    undone = read_with_live_template(rows[old], site, db)
    return [
        [f"{old} → {new}", *figures(stored), ", ".join(calm), ", ".join(healed) or "never"],
        ["undone", *figures(undone), outcomes, None],
    ]


def measure_alternating(corpus, old, new, db):
    """The designs take turns from the first story on. Where both have a URL, one of them is served."""
    stories = [[row for row in rows_of(corpus, group) if row["kind"] == "article"] for group in (old, new)]
    row_at = {}
    for number, pair in enumerate(zip(*stories, strict=False)):
        for row in pair if number % 2 else reversed(pair):
            row_at.setdefault(url_key(row["url"]), row)
    with Replay() as server:
        os.environ.update(server.as_proxy)
        events = collect(server, server.publish(list(row_at.values())), db)
    with Store(db) as store:
        stored = [(row_at[url_key(article.url)], article) for article in store.articles()]
    learned = ", ".join(f"within {requests} requests" for event, requests in events if is_learned(event))
    return ["alternating", *figures(stored), None, learned or "never"]


def read_with_live_template(rows, site, db):
    with Store(db) as store:
        template = store.templates.live_template(site)
    stories = [row for row in rows if row["kind"] == "article"]
    return [(row, newsloom.extract(row["path"].read_bytes(), row["url"], template=template)) for row in stories]


def figures(read):
    """Of (row, article) pairs: their number, the share that a template read, and F1 beside the network's."""
    alone = [(row, newsloom.extract(row["path"].read_bytes(), row["url"])) for row, _ in read]
    scores = [score([(row["labels"], fields_of(article)) for row, article in each]) for each in (alone, read)]
    f1 = [" → ".join(f"{each[name].f1:.3f}" for each in scores) for name in ("body", "title")]
    return [len(read), f"{sum(is_read_by_template(article) for _, article in read) / len(read):.0%}", *f1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()

    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for old, new in REDESIGNS:
            lines += measure(arguments.corpus, old, new, Path(folder, f"{old}.db"))
            lines.append(measure_alternating(arguments.corpus, old, new, Path(folder, f"{new}.db")))
    header = [
        "site",
        "stories",
        "by template",
        "body",
        "title",
        "checks: as it was, a tenth edited or gone",
        "new template live",
    ]
    print_table("Redesigns; F1 of the network alone → as stored", header, lines)


if __name__ == "__main__":
    main()
