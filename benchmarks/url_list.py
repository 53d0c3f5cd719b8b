"""Fetches a list of URLs on many hosts with `newsloom fetch`, through a loopback proxy that makes up small articles.

python benchmarks/url_list.py [--urls 100000] [--hosts 2000] [--delay 1] [--db FILE|URL]
"""

import argparse
import asyncio
import os
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from tables import print_table

WORDS = re.findall(
    r"\w+",
    "council said on Monday that work would take weeks residents told a public meeting they had waited months for "
    "the decision spokeswoman county officials expected police closed roads while engineers examined site mayor "
    "reporters government promised money last year opposition criticised delay and called inquiry according to report",
)
# Each line is a request to the proxy, in which the URL is absolute.
REQUEST = re.compile(rb"GET http://([^/]+)(\S*)")


def page_at(path):
    random = Random(path)
    title = " ".join(random.choices(WORDS, k=7)).capitalize()
    paragraphs = "".join(f"<p>{' '.join(random.choices(WORDS, k=35)).capitalize()}.</p>" for _ in range(3))
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><article><h1>{title}</h1>'
        f'<time datetime="2024-06-30T09:30:00Z">30 June 2024</time><div class="story-body">{paragraphs}</div></article>'
    ).encode()


class Visits:
    """What the hosts have seen."""

    def __init__(self):
        self.robots = Counter()
        self.pages = 0
        self.shortest_pause = float("inf")
        self._last_at = {}

    def note(self, host, path):
        now = time.monotonic()
        if host in self._last_at:
            self.shortest_pause = min(self.shortest_pause, now - self._last_at[host])
        self._last_at[host] = now
        if path == b"/robots.txt":
            self.robots[host] += 1
        else:
            self.pages += 1


class Proxy(asyncio.Protocol):
    def __init__(self, visits):
        self._visits = visits

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        for host, path in REQUEST.findall(data):
            self._visits.note(host, path)
            body = b"User-agent: *\nDisallow: /private/\n" if path == b"/robots.txt" else page_at(path)
            head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body)
            self._transport.write(head + body)


async def measure(arguments, folder):
    urls = (
        f"http://paper{number % arguments.hosts}.example/local/council-said-work-would-take-weeks-{number}.html\n"
        for number in range(arguments.urls)
    )
    Path(folder, "urls.txt").write_text("".join(urls))
    visits = Visits()
    server = await asyncio.get_running_loop().create_server(lambda: Proxy(visits), "127.0.0.1", 0, backlog=1000)
    proxy = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    command = ["-m", "newsloom", "fetch", f"{folder}/urls.txt", "--delay", str(arguments.delay)]
    if arguments.db:
        command += ["--db", arguments.db]

    started = time.monotonic()
    environment = os.environ | {"http_proxy": proxy, "no_proxy": ""}
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, env=environment, stdout=asyncio.subprocess.DEVNULL
    )
    assert await process.wait() == 0
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor_seconds = usage.ru_utime + usage.ru_stime
    return {
        "pages": visits.pages,
        "seconds": f"{time.monotonic() - started:.0f}",
        "processor seconds": f"{processor_seconds:.0f}",
        "ms a page": f"{1000 * processor_seconds / visits.pages:.1f}",
        "peak MB": usage.ru_maxrss * 1024 // 10**6,
        "robots.txt a host": max(visits.robots.values()),
        "shortest pause": f"{visits.shortest_pause:.2f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=100_000)
    parser.add_argument("--hosts", type=int, default=2000)
    parser.add_argument("--delay", type=float, default=1)
    parser.add_argument("--db", help="A new store. Without it, the articles go to standard output.")
    with tempfile.TemporaryDirectory() as folder:
        figures = asyncio.run(measure(parser.parse_args(), folder))
    print_table("A list of URLs", list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
