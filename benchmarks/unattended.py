"""The tests' hard runs at full size, and a worker with many sites. Needs PostgreSQL's programs and the postgres extra.

python benchmarks/unattended.py [kills] [faults] [week] [workers] [scale] [--sites N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import trials
from loopback import Server
from newsroom import list_page, story, story_page
from postgres import Postgres

ARTICLES_A_SITE = 100


def scale(server, db, sites):
    """Pages are made on request. The worker's processor time is read as each twentieth of the stories is done."""

    def answer(handler, _):
        server.requests.clear()
        first = int(handler.headers["Host"].removeprefix("site").partition(".")[0]) * ARTICLES_A_SITE
        name = handler.path.rpartition("/")[2]
        if name.endswith(".html"):
            page = story_page(story(int(name.removesuffix(".html").rpartition("-")[2]) - 48210))
        else:
            is_home = handler.path.count("/") == 3 and not name
            page = list_page("News", map(story, range(first, first + ARTICLES_A_SITE))) if is_home else ""
        handler.answer(200 if page else 404, {}, page.encode())
        return True

    server.fault = answer
    trials.watch(db, [f"site{number}.example" for number in range(sites)])
    stored, marks = 0, []
    with trials.running(server, "worker", "--db", db, "--once", stderr=subprocess.PIPE) as worker:
        for line in map(json.loads, worker.stderr):
            stored += line.get("new", 0)
            if stored >= (len(marks) + 1) * sites * ARTICLES_A_SITE / 20:
                ticks = Path(f"/proc/{worker.pid}/stat").read_text().split()[13:15]
                marks.append((stored, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")))
        peak = os.wait4(worker.pid, 0)[2].ru_maxrss // 1024

    def rate(first, last):
        return round((marks[last][0] - marks[first][0]) / (marks[last][1] - marks[first][1]))

    rates = {"stories a processor-second, early": rate(1, 5), "late": rate(13, 17)}
    return {"sites": sites, "stories": stored, "peak MB": peak} | rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=["kills", "faults", "week", "workers", "scale"])
    parser.add_argument("--sites", type=int, default=1000)
    arguments = parser.parse_args()
    both = ["SQLite", "PostgreSQL"]
    runs = {
        "kills": (both, lambda *place: trials.killed_runs(*place, kills=50)),
        "faults": (both, lambda *place: trials.faulty_answers(*place, stories=200, stall_seconds=35)),
        "week": (both[:1], lambda *place: [trials.simulated_days(*place, days=7)]),
        "workers": (both[1:], lambda *place: trials.four_workers(*place, sites=16, stories=60, delay=0.25)),
        "scale": (both[:1], lambda *place: [scale(*place, arguments.sites)]),
    }
    for name in arguments.runs:
        databases, run = runs[name]
        for database in databases:
            with Server() as server, Postgres() as postgres, tempfile.TemporaryDirectory() as folder:
                start = time.monotonic()
                db = postgres.new_database() if database == "PostgreSQL" else f"{folder}/news.db"
                figures = {key: value for part in run(server, db) for key, value in part.items()}
            print_table(f"{name}, {database}, {time.monotonic() - start:.0f} s", list(figures), [figures.values()])


if __name__ == "__main__":
    main()
