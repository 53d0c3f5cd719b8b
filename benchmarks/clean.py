"""The share of pages whose body is clean and whole.

python benchmarks/clean.py CORPUS [LABELS.jsonl] [--failures]

Read the failures of dev only: the pages of `labels/roles-held.jsonl` are for the reported figure.
"""

import argparse
from pathlib import Path

from tables import print_table

import newsloom
from newsloom.evaluation.blocks import block_texts, read_labelled_pages
from newsloom.evaluation.cleanness import cleanness, faults_of

LABELS = Path(__file__).parent.parent / "labels"
LANGUAGES = {"en": "English", "zh": "Chinese"}


def judge(corpus, labels):
    """Each page's row, with the faults of its body."""
    judged = []
    for page in read_labelled_pages(corpus, labels):
        html = page.row.html()
        body = newsloom.extract(html, page.row.url).body
        judged.append((page.row, faults_of(body, page.roles, block_texts(html))))
    return judged


def cleanness_by_language(judged):
    groups = {"all": [faults for _, faults in judged]}
    for code, name in LANGUAGES.items():
        groups[name] = [faults for row, faults in judged if row.language == code]
    return {name: cleanness(pages) for name, pages in groups.items() if pages}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("labels", type=Path, nargs="?", default=LABELS / "roles-dev.jsonl")
    parser.add_argument("--failures", action="store_true", help="list each page's missing and stray text")
    arguments = parser.parse_args()
    judged = judge(arguments.corpus, arguments.labels)
    if arguments.failures:
        for row, faults in judged:
            for text in faults.missing:
                print(f"{row.id}  missing  {text[:100]}")
            for text in faults.stray:
                print(f"{row.id}  stray    {text[:100]}")
    rows = [
        [name, each.pages, each.both, each.clean, each.whole] for name, each in cleanness_by_language(judged).items()
    ]
    print_table("Share of pages", ["", "pages", "clean and whole", "clean", "whole"], rows)


if __name__ == "__main__":
    main()
