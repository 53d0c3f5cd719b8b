"""Serves a group of the corpus's `sites` under its real URLs, through a proxy on loopback that forwards nothing."""

import json
import sys
from html import escape
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Server

from newsloom.evaluation.metrics import comparable
from newsloom.urls import origin_of


def rows_of(corpus, group):
    """The group's index rows, each with its page's `path`. The proxy speaks only HTTP, so the URLs do too."""
    rows = []
    for index in sorted(corpus.glob("sites/*/index.jsonl")):
        for row in map(json.loads, index.read_bytes().splitlines()):
            if row["group"] == group:
                url = row["url"] or f"http://{row['site']}/news/{row['id']}.html"
                rows.append(
                    row | {"url": url.replace("https://", "http://"), "path": index.with_name(f"{row['id']}.html")}
                )
    if not rows:
        sys.exit(f"{corpus} has no group of sites named {group}")
    return rows


def urls_of(row):
    return [row["url"], *row.get("aliases", [])]


def list_page(titles):
    """A plain home page that links to each URL of `titles`."""
    items = "".join(f'<li><h2><a href="{escape(url)}">{escape(title)}</a></h2></li>' for url, title in titles.items())
    return f"<meta charset=utf-8><title>News</title><h1>News</h1><main><ul>{items}</ul></main>"


class PagesByUrl(dict):
    """Finds a page under any spelling of its URL, as its site would have."""

    def get(self, url):
        return super().get(comparable(url))


class Replay(Server):
    def publish(self, rows):
        """Serves these rows in place of any others, and gives the home page. A site saved without one gets a list."""
        self.pages = PagesByUrl()
        for row in rows:
            html = row["path"].read_bytes().replace(b"https://", b"http://")
            self.pages.update({comparable(url): html for url in urls_of(row)})
        saved_homes = [row["url"] for row in rows if row["kind"] == "home"]
        if saved_homes:
            return saved_homes[0]
        home = f"{origin_of(rows[0]['url'])}/"
        self.pages[comparable(home)] = list_page({row["url"]: row["labels"]["title"] for row in rows})
        return home
