"""The console's pages on a large store of invented stories, through `newsloom serve`.

python benchmarks/console.py DB [--stories N]

An SQLite file that does not exist is filled first, and kept for the next run. It has 100 watched sites, and 5,000
texts of 60 words that recur. For every ten stories, two pages were dropped and one failed.
"""

import argparse
import os
import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
from search import CHINESE, ENGLISH, ranks
from sqlalchemy import insert, literal, select
from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server
from newsroom import JOB, text_page
from served import serving
from stock import article
from trials import watch

from newsloom import clock
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.store import Store, schema
from newsloom.store.article_rows import row_of
from newsloom.store.search.sqlite_index import SqliteIndex
from newsloom.store.search.terms import article_key, article_terms
from newsloom.store.url_records import Document, State

SITES = 100
TEXTS = 5000
STORIES_A_DAY = 2000
REQUESTS = 20
# A page of a usual size, since the list of dropped pages reads each one's headline.
DROPPED_PAGE = text_page("Sales manager", JOB) + "<div class=more><a href=/more>More from the site</a></div>" * 1500


def fill(db, stories):
    random = np.random.default_rng(0)
    texts = []
    for number, words in enumerate(ranks(random, TEXTS, 68)):
        table, space, language = (CHINESE, "", "zh") if number % 10 < 3 else (ENGLISH, " ", "en")
        words, site = table[words].tolist(), f"site{int((SITES + 1) ** random.random()) - 1}.example"
        text = article(number, space.join(words[:8]), space.join(words[8:]), site, language=language)
        texts.append((text, row_of(text), article_terms(text)))
    first_time = clock.now() - timedelta(stories / STORIES_A_DAY)
    with Store(db, create=True) as store, store.database.writing("all") as connection:
        for start in range(1, stories + 1, TEXTS):
            rows, indexed = [], []
            for number, (text, row, terms) in enumerate(texts, start):
                published = (first_time + timedelta(number / STORIES_A_DAY)).isoformat(timespec="seconds")
                rows.append(row | {"id": number, "url": f"http://{text.site}/{number}", "published": published})
                indexed.append((article_key(replace(text, published=published), number), terms))
            connection.execute(insert(schema.articles), rows)
            SqliteIndex(connection).add(indexed)
        fill_other_tables(connection)
    watch(db, [f"site{number}.example" for number in range(SITES)])


def fill_other_tables(connection):
    pages, articles = schema.pages.c, schema.articles.c
    for state, reason, one_in in [
        (State.STORED, None, 1),
        (State.DROPPED, Message(Reason.JOB_ADVERT), 5),
        (State.FAILED, Message(Reason.READ_TIMEOUT, host="the site"), 10),
    ]:
        url = articles.url + ("" if state is State.STORED else f"/{state}")
        values = {"key": url, "url": url, "site": articles.site, "start": articles.site}
        values["checked_at"] = articles.fetched_at
        if state is State.STORED:
            values["article_id"] = articles.id
        same = {"kind": "story", "named_by": "list", "depth": 0, "page_number": 1, "attempts": 0}
        values |= {name: literal(value) for name, value in same.items()}
        values |= {"state": literal(state, pages.state.type), "reason": literal(reason, pages.reason.type)}
        chosen = select(*values.values()).where(articles.id % one_in == 0)
        connection.execute(insert(schema.pages).from_select([pages[name] for name in values], chosen))
    document = Document("http://site0.example/job", "text/html", clock.now(), DROPPED_PAGE.encode()).to_row()
    latest = select(pages.id).where(pages.state == State.DROPPED).order_by(pages.id.desc()).limit(2000)
    documents = [document | {"page_id": each, "position": 0} for each in connection.scalars(latest)]
    connection.execute(insert(schema.documents), documents)
    for sql in (
        "INSERT INTO sites (site, rendered, stories) SELECT site, FALSE, count(*) FROM articles GROUP BY site",
        "INSERT INTO changes (article_id, cause, at) SELECT id, 'collected', fetched_at FROM articles",
        "INSERT INTO changes (article_id, cause, at) "
        "SELECT id, 'taken down', fetched_at FROM articles WHERE id % 100 = 0",
    ):
        connection.exec_driver_sql(sql)


def requests(random):
    def word(table=ENGLISH):
        return table[ranks(random, 1)[0]]

    return {
        "the sites": lambda: ("/", {}),
        "the largest site": lambda: ("/sites/site0.example", {}),
        "its missing stories": lambda: ("/sites/site0.example/missing", {}),
        "its stories": lambda: ("/stories", {"site": "site0.example"}),
        "the newest stories": lambda: ("/stories", {}),
        "a language's stories": lambda: ("/stories", {"language": "en"}),
        "a word": lambda: ("/stories", {"q": word()}),
        "a phrase": lambda: ("/stories", {"q": f'"{word()} {word()}"'}),
        "a Chinese word": lambda: ("/stories", {"q": word(CHINESE)}),
        "a story": lambda: (f"/stories/{random.integers(1, TEXTS)}", {}),
        "the dropped pages": lambda: ("/dropped", {}),
        "the corrections": lambda: ("/corrections", {}),
        "the alerts": lambda: ("/alerts", {}),
    }


def processor_seconds(process):
    user_ticks, system_ticks = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def measure(db):
    with Server() as proxy, serving(proxy, "--db", db, "--no-worker") as api:
        for name, request in requests(np.random.default_rng(1)).items():
            waits, work = [], []
            for path, query in (request() for _ in range(REQUESTS + 1)):
                start, worked = time.perf_counter(), processor_seconds(api.process)
                assert api.get(path, **query).status == 200
                waits.append((time.perf_counter() - start) * 1000)
                work.append((processor_seconds(api.process) - worked) * 1000)
            yield name, f"{np.median(waits[1:]):.0f}", f"{np.mean(work[1:]):.0f}", f"{max(work[1:]):.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path)
    parser.add_argument("--stories", type=int, default=500_000)
    arguments = parser.parse_args()
    if not arguments.db.exists():
        fill(arguments.db, arguments.stories)
    columns = ["page", "median wait in ms", "mean processor time", "most processor time"]
    print_table("The console", columns, list(measure(arguments.db)))


if __name__ == "__main__":
    main()
