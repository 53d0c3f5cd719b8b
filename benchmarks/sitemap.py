"""Processor time and memory for a sitemap of 500,000 URLs: when it is first read, and when it has not changed.

python benchmarks/sitemap.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server
from newsroom import story, story_page
from trials import COMMAND

URLS = 500_000
HOME = "http://courier.example"


def sitemap():
    entries = (
        f"<url><loc>{HOME}/n/a-b-c-{number}.html</loc><lastmod>{2010 + number % 14}-06-30</lastmod></url>"
        for number in range(URLS)
    )
    return f"<urlset>{''.join(entries)}</urlset>"


def story_at(path):
    return story_page(story(len(path) + sum(map(ord, path)))) if path.startswith("/n/") else None


def main():
    lines = []
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        server.pages["/map.xml"] = sitemap()
        server.fallback = story_at
        command = [*COMMAND, "collect", f"{HOME}/map.xml", "--limit", "1", "--delay", "0", "--db", Path(folder, "a.db")]
        for run in ("first", "unchanged"):
            usage = os.wait4(subprocess.Popen(command, env=os.environ | server.as_proxy).pid, 0)[2]
            lines.append([run, f"{usage.ru_utime + usage.ru_stime:.1f}", usage.ru_maxrss // 1024])
    print_table(f"A sitemap of {URLS:,} URLs", ["run", "processor seconds", "peak MB"], lines)


if __name__ == "__main__":
    main()
