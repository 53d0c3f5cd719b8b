"""Collects the corpus's whole sites at their real size, through a proxy on loopback that forwards nothing.

python benchmarks/whole_sites.py CORPUS [SITE ...]

Each is a folder `whole/SITE` with `home.txt`, an `index.jsonl` of its stories, and its saved `files`.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from collecting import processor_seconds
from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server

from newsloom.evaluation import fields_of
from newsloom.evaluation.metrics import score
from newsloom.store import Store

INDEX_FILES = ("index.html", "index.xml", "index.rss")
FIELDS = ("body", "title", "published", "authors")


class SavedSite:
    """Answers as a static server does: a folder is its index file, and queries are ignored."""

    def __init__(self, folder):
        self.home = (folder / "home.txt").read_text().strip()
        rows = map(json.loads, (folder / "index.jsonl").read_bytes().splitlines())
        self.stories = {row["id"]: row for row in rows}
        root = folder / "files"
        self._files = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}

    def file_name(self, url):
        parts = urlsplit(url)
        if parts.hostname.removeprefix("www.") != urlsplit(self.home).hostname:
            return None
        path = unquote(parts.path).strip("/")
        names = [path, *(f"{path}/{index}".lstrip("/") for index in INDEX_FILES)]
        return next((name for name in names if name in self._files), None)

    def get(self, url):
        name = self.file_name(url) if "://" in url else None
        if name is None:
            return None
        parts = urlsplit(url)
        is_folder_without_slash = name.startswith(unquote(parts.path).lstrip("/") + "/")
        if is_folder_without_slash:
            return 301, {"Location": parts._replace(path=parts.path + "/").geturl()}, ""
        # The proxy speaks only HTTP.
        return self._files[name].read_bytes().replace(b"https://", b"http://")


def measure(folder):
    site = SavedSite(folder)
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        server.pages = site
        db = Path(scratch, "news.db")
        seconds = processor_seconds(server, "-m", "newsloom", "collect", site.home, "--db", db, "--delay", "0")
        with Store(db) as store:
            stored = [(site.file_name(article.url), fields_of(article)) for article in store.articles()]
        asked = [site.file_name(request.target) for request in server.requests]

    found = {name: fields for name, fields in stored if name in site.stories}
    reachable = [name for name, row in site.stories.items() if row["linked"]]
    story_requests = [number for number, name in enumerate(asked, 1) if name in site.stories]
    scores = score([(site.stories[name]["labels"], fields) for name, fields in found.items()])
    return [
        folder.name,
        len(reachable),
        f"{sum(name in found for name in reachable) / len(reachable):.4f}",
        len(stored) - len(found),
        f"{len(asked) / len(found):.2f}",
        story_requests[99],
        f"{seconds / len(found) * 1000:.1f}",
        *(scores[field].f1 if field in scores else None for field in FIELDS),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sites", nargs="*")
    arguments = parser.parse_args()
    folders = sorted((arguments.corpus / "whole").iterdir())
    lines = [measure(folder) for folder in folders if not arguments.sites or folder.name in arguments.sites]
    header = ["site", "stories", "found", "junk", "requests a story", "requests to the 100th", "ms a story", *FIELDS]
    print_table("Whole sites", header, lines)


if __name__ == "__main__":
    main()
