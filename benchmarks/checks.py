"""The figures that no single F1 shows: what is invented, what confidence means, kinds of page, and measured images.

python benchmarks/checks.py CORPUS [--split dev|test]
"""

import argparse
import asyncio
import tempfile
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from tables import print_table

import newsloom
from newsloom.errors import FetchError
from newsloom.evaluation import fields_of
from newsloom.evaluation.corpus import read_sets
from newsloom.evaluation.metrics import score
from newsloom.extraction.by_network import read_article
from newsloom.extraction.selection import FIELDS
from newsloom.fetch.images import with_measured_images
from newsloom.models import Models
from newsloom.training.undated import without_own_date

NEWSPAPERS = ("fundus", "news424", "world_news", "zh_")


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
        **{
            f"{field} of confidence 0.9 or more that is right": [
                score([(row.labels, fields_of(article))])[field].f1 == 1
                for row, article in articles
                if field in row.labels and field in article.evidence and article.evidence[field].confidence >= 0.9
            ]
            for field in FIELDS
        },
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
