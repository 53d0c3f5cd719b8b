"""The share of pages whose body is clean and whole.

python benchmarks/clean.py CORPUS [LABELS.jsonl] [--failures] [--peers]

The default labels are the corpus's own `roles-dev.jsonl`. Read the failures of those only: the pages of
`labels/roles-held.jsonl` are for the reported figure.
"""

import argparse
from pathlib import Path

import peers
from tables import print_table

import newsloom
from newsloom.evaluation.blocks import block_texts, read_labelled_pages
from newsloom.evaluation.cleanness import cleanness, faults_of

DEV_LABELS = "roles-dev.jsonl"
LANGUAGES = {"en": "English", "zh": "Chinese"}


def newsloom_body(html, row):
    return {"body": newsloom.extract(html, row.url).body}


def judge(corpus, labels, tool=newsloom_body):
    """Each page's row, with the faults of its body."""
    pages = read_labelled_pages(corpus, labels)
    found, _ = peers.run(tool, [page.row for page in pages])
    return [
        (page.row, faults_of(fields.get("body") or "", page.roles, block_texts(page.row.html())))
        for page, fields in zip(pages, found, strict=True)
    ]


def cleanness_by_language(judged):
    groups = {"all": [faults for _, faults in judged]}
    for code, name in LANGUAGES.items():
        groups[name] = [faults for row, faults in judged if row.language == code]
    return {name: cleanness(pages) for name, pages in groups.items() if pages}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("--peers", action="store_true", help="also measure the peers that are installed")
    parser.add_argument("--failures", action="store_true", help="list each page's missing and stray text")
    arguments = parser.parse_args()
    labels = arguments.labels or arguments.corpus / DEV_LABELS
    judged = judge(arguments.corpus, labels)
    if arguments.failures:
        for row, faults in judged:
            for text in faults.missing:
                print(f"{row.id}  missing  {text[:100]}")
            for text in faults.stray:
                print(f"{row.id}  stray    {text[:100]}")
    by_tool = {"newsloom": judged}
    if arguments.peers:
        by_tool |= {name: judge(arguments.corpus, labels, tool) for name, tool in peers.FOR_BODIES.items()}
    rows = [
        [tool, language, each.pages, each.both, each.clean, each.whole]
        for tool, pages in by_tool.items()
        for language, each in cleanness_by_language(pages).items()
    ]
    print_table("Share of pages", ["tool", "language", "pages", "clean and whole", "clean", "whole"], rows)


if __name__ == "__main__":
    main()
