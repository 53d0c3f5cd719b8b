"""Hard runs on loopback. The tests make them small, and `benchmarks/unattended.py` at full size."""

import asyncio
import os
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from random import Random
from statistics import median
from unittest.mock import patch

from newsroom import list_page, story, story_page

from newsloom import clock
from newsloom.crawl.options import CrawlOptions
from newsloom.reader.reader import open_shared
from newsloom.store import Store
from newsloom.store.watched import WatchedUrl
from newsloom.urls import site_of, url_key
from newsloom.worker.local import work_alone
from newsloom.worker.metrics import Metrics
from newsloom.worker.work import Work

COMMAND = [sys.executable, "-m", "newsloom"]


def publish(server, host, numbers, each_page=20):
    """A site whose stories are on a list of several pages. Gives each story's body by its address."""
    stories = [story(number) for number in numbers]
    for start in range(0, len(stories), each_page):
        number, has_more = start // each_page + 1, start + each_page < len(stories)
        page = list_page("Latest news", stories[start : start + each_page], has_more and f"/page/{number + 1}/")
        server.pages[f"http://{host}/" + (f"page/{number}/" if start else "")] = page
    server.pages |= {f"http://{host}{each.path}": story_page(each) for each in stories}
    return {f"http://{host}{each.path}": "\n\n".join(each.paragraphs) for each in stories}


def watch(db, hosts, delay=0.0, every=None):
    urls = [f"http://{host}/" for host in hosts]
    with Store(db, create=True) as store:
        store.watched.add(
            [(WatchedUrl(url_key(url), url, site_of(url), clock.now(), delay, every), []) for url in urls]
        )


def audit(db, wanted):
    with Store(db) as store:
        stored = [(article.url, article.body) for article in store.articles()]
    urls = {url for url, _ in stored}
    wrong = sum(wanted.get(url) != body for url, body in stored)
    return {"lost": len(wanted.keys() - urls), "twice": len(stored) - len(urls), "cut or wrong": wrong}


def count_articles(db, hosts):
    with Store(db) as store:
        return sum(map(store.count_articles, hosts))


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not come about in time"
        time.sleep(0.05)


@contextmanager
def running(server, *arguments, **options):
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], env=os.environ | server.as_proxy, **options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def killed_runs(server, db, kills):
    """Each run is killed at a random moment after its first request."""
    wanted, random = publish(server, "courier.example", range(40 * kills)), Random(0)
    arguments, hit = ("collect", "http://courier.example/", "--db", db, "--delay", 0), 0
    for _ in range(kills):
        before = len(server.requests)
        with running(server, *arguments, stderr=subprocess.DEVNULL) as process:
            wait_until(lambda before=before: len(server.requests) > before)
            time.sleep(random.uniform(0, 0.3))
            hit += process.poll() is None
    with running(server, *arguments, stderr=subprocess.DEVNULL) as process:
        assert process.wait() == 0
    return {"stories": len(wanted), "runs killed": hit}, audit(db, wanted)


def faulty_answers(server, db, stories, stall_seconds):
    """A fifth of all answers fail. The worker is run again, an hour later each time, until nothing more is due."""
    wanted, random, faults = publish(server, "courier.example", range(stories)), Random(1), []

    def fault(handler, body):
        if random.random() >= 0.2:
            return False
        faults.append(kind := random.choice(["429", "500", "503", "reset", "stall", "cut", "cut, with no length"]))
        handler.close_connection = not kind.isdecimal()
        if kind.isdecimal():
            handler.answer(int(kind), {}, b"")
        elif kind == "reset":
            handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        else:
            length = None if kind.endswith("length") else str(len(body) + 1)
            handler.answer(
                200 if body else 404, {"Content-Length": length}, body[: random.randint(0, len(body) * 2 // 3)]
            )
            time.sleep(stall_seconds * (kind == "stall"))
        return True

    server.fault = fault
    with simulated_time(server) as now:
        watch(db, ["courier.example"])
        for _ in range(6):
            work_until(db, now, now[0])
            now[0] += timedelta(hours=1)
    return {"stories": stories, "faults": len(faults)}, audit(db, wanted)


@contextmanager
def simulated_time(server):
    now = [datetime(2024, 7, 1, tzinfo=UTC)]
    with patch.object(clock, "now", lambda: now[0]), patch.dict(os.environ, server.as_proxy):
        yield now


def work_until(db, now, end):
    """A worker, whose clock jumps to each next thing that is due."""

    async def run(store):
        async with open_shared() as shared:
            work = Work(store, shared, CrawlOptions(0), Metrics(store), 32, stops_when_done=True)
            while True:
                await work_alone(work)
                due = min(
                    (each.due_at for each in store.watched.all() if not each.paused),
                    default=datetime.max.replace(tzinfo=UTC),
                )
                now[0] = min(due, end)
                if due > end:
                    return

    with Store(db) as store:
        asyncio.run(run(store))


def simulated_days(server, db, days):
    """A busy site has 60 stories a day, between 6 and 22 o'clock. A dormant one has 12 sections, and nothing new."""
    random, sections = Random(2), [f"topic{letter}" for letter in "abcdefghijkl"]
    server.has_etags = True
    with simulated_time(server) as now:
        start = now[0]
        times = sorted(
            start + timedelta(day, hours=random.uniform(6, 22)) for day in range(-1, days) for _ in range(60)
        )
        busy = {at: replace(story(n, ["local", "business"][n % 2]), day=at.date()) for n, at in enumerate(times)}
        old = {name: [story(400 + 3 * n + k, name) for k in range(3)] for n, name in enumerate(sections)}

        def latest(name):
            stories = [each for at, each in busy.items() if at <= now[0] and each.path.startswith(name)]
            return list_page("Latest news", stories[::-1][:15])

        server.pages |= {
            f"http://busy.example{name}": lambda name=name: latest(name) for name in ("/", "/local/", "/business/")
        }
        server.pages |= {f"http://busy.example{each.path}": story_page(each) for each in busy.values()}
        server.pages |= {
            f"http://quiet.example/{n}/": list_page(n.title(), old[n], sections=sections) for n in sections
        }
        server.pages |= {f"http://quiet.example{each.path}": story_page(each) for n in sections for each in old[n]}
        server.pages["http://quiet.example/"] = list_page("News", [old[n][0] for n in sections], sections=sections)
        watch(db, ["busy.example", "quiet.example"])
        work_until(db, now, start)
        server.requests.clear()
        work_until(db, now, start + timedelta(days, hours=4))
    with Store(db) as store:
        stored = {article.url: article.fetched_at for article in store.articles()}
    waits = [stored.get(f"http://busy.example{each.path}", now[0]) - at for at, each in busy.items() if at > start]
    asked = {host: [each for each in server.requests if each.host == f"{host}.example"] for host in ("busy", "quiet")}
    return {
        "median minutes until stored": round(median(waits) / timedelta(minutes=1), 1),
        "lost": sum(f"http://busy.example{each.path}" not in stored for at, each in busy.items() if at > start),
        "busy requests a day": round(len(asked["busy"]) / days),
        "dormant requests a day": round(len(asked["quiet"]) / days, 1),
        "dormant sections not visited": len(
            {f"/{name}/" for name in sections} - {each.path for each in asked["quiet"]}
        ),
    }


def four_workers(server, db, sites, stories, delay):
    hosts = [f"site{number}.example" for number in range(sites)]
    wanted = {
        url: body
        for n, host in enumerate(hosts)
        for url, body in publish(server, host, range(n * stories, (n + 1) * stories)).items()
    }
    watch(db, hosts, delay)
    with ExitStack() as stack:
        arguments = ("worker", "--db", db, "--sites-at-once", max(1, sites // 4))
        # The first worker has sites in hand before the others start, so its death leaves some undone.
        doomed = stack.enter_context(running(server, *arguments, stderr=subprocess.DEVNULL))
        wait_until(lambda: count_articles(db, hosts) >= 2)
        for _ in range(3):
            stack.enter_context(running(server, *arguments, stderr=subprocess.DEVNULL))
        doomed.kill()
        wait_until(lambda: count_articles(db, hosts) >= len(wanted), 180)
    gaps = (
        b.time - a.time for host in hosts for a, b in pairwise(each for each in server.requests if each.host == host)
    )
    return {"stories": len(wanted), "delay": delay, "least seconds between requests": round(min(gaps), 3)}, audit(
        db, wanted
    )
