"""Search, the console's pages and exports on a large store of invented stories, through `newsloom serve`.

python benchmarks/search.py [--stories N] [--databases SQLite PostgreSQL]

Words follow Zipf's law. A story has 150, and three in ten stories are Chinese.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from itertools import product
from pathlib import Path

import numpy as np
from sqlalchemy import insert
from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server
from postgres import Postgres
from served import serving
from stock import FETCHED_AT, article
from trials import COMMAND

from newsloom.store import Store, articles, schema
from newsloom.store.search import index

SYLLABLES = [a + b for a in "bdfgklmnprst" for b in "aeiou"]
ENGLISH = np.array(["".join(each) for length in (1, 2, 3) for each in product(SYLLABLES, repeat=length)][:60_000])
CHINESE = np.array([chr(0x4E00 + n * 7919 % 3500) + chr(0x4E00 + n * 104729 % 3491) for n in range(60_000)])
SITES = 200


def ranks(random, *shape):
    return (60_000 ** random.random(shape)).astype(int) - 1


def fill(db, stories):
    """Straight into the tables, many to a transaction. On PostgreSQL the word index is built at the end."""
    random = np.random.default_rng(0)
    with Store(db, create=True) as store, store.database.writing("all") as connection:
        if not store.database.path:
            connection.exec_driver_sql("DROP INDEX search_by_terms; SET LOCAL maintenance_work_mem = '4GB'")
        for start in range(1, stories + 1, 5000):
            batch = []
            for number, words in enumerate(ranks(random, 5000, 158), start):
                table, space, language = (CHINESE, "", "zh") if number % 10 < 3 else (ENGLISH, " ", "en")
                words, site = table[words].tolist(), f"site{int(SITES ** random.random()) - 1}.example"
                published = (FETCHED_AT + timedelta(minutes=2 * number)).isoformat()
                told = {"language": language, "published": published, "authors": (ENGLISH[number % 3000 + 99].title(),)}
                batch.append((number, article(number, space.join(words[:8]), space.join(words[8:]), site, **told)))
            connection.execute(insert(schema.articles), [articles.row_of(each) | {"id": n} for n, each in batch])
            index.add(connection, batch)
        connection.exec_driver_sql(
            "INSERT INTO sites (site, rendered, stories) SELECT site, FALSE, count(*) FROM articles GROUP BY site"
        )
        if not store.database.path:
            connection.exec_driver_sql("CREATE INDEX search_by_terms ON search USING gin (terms); ANALYZE")


def requests(random):
    def word(table=ENGLISH):
        return table[ranks(random, 1)[0]]

    def site():
        return f"site{int(SITES ** random.random()) - 1}.example"

    return {
        "one word": lambda: ("/api/articles", {"q": word()}),
        "two words": lambda: ("/api/articles", {"q": f"{word()} {word()}"}),
        "a phrase": lambda: ("/api/articles", {"q": f'"{word()} {word()}"'}),
        "a prefix": lambda: ("/api/articles", {"q": f"{word()[:4]}*"}),
        "a word in the headline": lambda: ("/api/articles", {"q": f"title:{word()}"}),
        "the count of a word": lambda: ("/api/count", {"q": word()}),
        "one Chinese character": lambda: ("/api/articles", {"q": word(CHINESE)[0]}),
        "a Chinese word": lambda: ("/api/articles", {"q": word(CHINESE)}),
        "a word, a site and dates": lambda: ("/stories", {"q": word(), "site": site(), "until": "2023-09-01"}),
        "a site's stories": lambda: ("/stories", {"site": site()}),
        "a language's stories": lambda: ("/stories", {"language": random.choice(["en", "zh"])}),
        "the newest stories": lambda: ("/stories", {}),
        "the sites": lambda: ("/", {}),
        "one site": lambda: (f"/sites/{site()}", {}),
    }


def index_bytes(db):
    with Store(db) as store, store.database.reading() as connection:
        sql = "SELECT pg_total_relation_size('search')"
        if store.database.path:
            sql = "SELECT sum(pgsize) FROM dbstat WHERE name LIKE 'search%'"
        return connection.exec_driver_sql(sql).scalar()


def measure(db):
    found = {"the index": f"{index_bytes(db) / 1e6:.0f} MB"}
    with Server() as proxy, serving(proxy, "--db", db, "--no-worker") as api:
        for name, request in requests(np.random.default_rng(1)).items():
            milliseconds = []
            for path, query in (request() for _ in range(61)):
                start = time.perf_counter()
                assert api.get(path, **query).status == 200
                milliseconds.append((time.perf_counter() - start) * 1000)
            found[name] = "{:.0f}, {:.0f}".format(*np.percentile(milliseconds[1:], [50, 95]))
    for format, options in product(["jsonl", "parquet"], [("--until", "2023-01-31"), ()]):
        start = time.perf_counter()
        export = subprocess.Popen(
            [*COMMAND, "export", "--db", db, "--format", format, *options], stdout=subprocess.DEVNULL
        )
        peak = peak_megabytes(export)
        found[f"export of {'a month' if options else 'all'} as {format}"] = (
            f"{time.perf_counter() - start:.0f} s, {peak} MB"
        )
    return found


def peak_megabytes(process):
    """Read from the process itself, since the figure that wait4 gives begins at its parent's."""
    peak = 0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = next((int(line.split()[1]) // 1024 for line in lines if line.startswith("VmHWM")), peak)
        time.sleep(0.1)
    assert process.returncode == os.EX_OK
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=500_000)
    parser.add_argument("--databases", nargs="+", default=["SQLite", "PostgreSQL"])
    arguments = parser.parse_args()
    for name in arguments.databases:
        with Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
            db = postgres.new_database() if name == "PostgreSQL" else f"{folder}/news.db"
            fill(db, arguments.stories)
            print_table(f"{name}, {arguments.stories:,} stories", ["", "median, 95% in ms"], measure(db).items())


if __name__ == "__main__":
    main()
