"""The figures that no single F1 shows: what is invented, what confidence means, kinds of page, and measured images.

python benchmarks/checks.py CORPUS [--split dev|test]
"""

import argparse
import asyncio
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

import numpy as np
from tables import print_table

import newsloom
from newsloom.errors import FetchError
from newsloom.evaluation import fields_of
from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import calendar_days, score
from newsloom.extraction.by_network import read_article
from newsloom.extraction.fields.values import TIME_ATTRIBUTES, ValueReader
from newsloom.fetch.images import with_measured_images
from newsloom.models import Models
from newsloom.page import Page
from newsloom.page.metadata import Topic
from newsloom.training.augment import Editor

NEWSPAPERS = ("fundus", "news424", "world_news", "zh_")


def without_own_date(row):
    """The page less its dated metadata, and less every node that gives its day of publication or of update."""
    page = Page.parse(row.html(), row.url)
    days = calendar_days(row.labels["published"]) | calendar_days(read_article(page, Models()).modified)
    values, graph = ValueReader(page, row.language), page.graph
    dated = [n for n in range(1, len(graph)) if any(days & set(map(str, stamp.days)) for stamp in values.stamps(n))]
    for element in (element for node in dated for element in graph.elements_of(node)):
        for name in set(element.attrs) & set(TIME_ATTRIBUTES):
            del element.attrs[name]
    editor = Editor(page)
    editor.erase_innermost(np.array(dated, int))
    editor.remove_facts("published", "modified")
    facts = tuple(fact for fact in page.source.metadata.facts if fact.topic not in {Topic.PUBLISHED, Topic.MODIFIED})
    return Page(replace(page.source, metadata=replace(page.source.metadata, facts=facts)))


def with_real_files(row, folder):
    async def load(url):
        file = row.path.with_suffix("") / unquote(url.rpartition("/")[2])
        if not file.is_file():
            raise FetchError("not saved")
        return file.read_bytes()

    return asyncio.run(with_measured_images(newsloom.extract(row.html(), row.url), load, folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    arguments = parser.parse_args()

    def read(name):
        return [
            (row, newsloom.extract(row.html(), row.url))
            for row in read_sets(arguments.corpus, [name], [arguments.split])
        ]

    articles = read("articles")
    sure = [(row, a) for row, a in articles if "body" in row.labels and a.body and a.evidence["body"].confidence >= 0.9]
    shares = {
        "articles given a date after their own is removed": [
            bool(read_article(without_own_date(row), Models()).published)
            for row, _ in articles
            if row.labels.get("published")
        ],
        "articles labelled as single pages given a next page": [
            bool(article.next_page) for row, article in articles if row.labels.get("next_page", "unknown") is None
        ],
        "all articles given a next page, rightly or not": [bool(article.next_page) for _, article in articles],
        "bodies of confidence 0.9 or more with F1 0.9 or more": [
            score([(row.labels, {"body": article.body})])["body"].f1 >= 0.9 for row, article in sure
        ],
        "newspaper articles kept as news": [
            a.kind == "news" for row, a in articles if row.source.startswith(NEWSPAPERS)
        ],
        "other pages not called news": [article.kind != "news" for _, article in read("others")],
    }
    lines = [[name, fmean(values), len(values)] for name, values in shares.items()]
    with tempfile.TemporaryDirectory() as folder:
        saved = read_sets(arguments.corpus, ["saved"], [arguments.split])
        images = score([(row.labels, fields_of(with_real_files(row, Path(folder)))) for row in saved])["images"]
    print_table(
        arguments.split,
        ["", "figure", "pages"],
        [*lines, ["F1 of images, from their files", images.f1, images.pages]],
    )


if __name__ == "__main__":
    main()
