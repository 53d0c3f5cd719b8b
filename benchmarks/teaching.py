"""Labels 20 pages of a site by selectors, fine-tunes, and measures the site's other pages and all of dev.

python benchmarks/teaching.py CORPUS

The sites are the three of sites/dev that the shipped model reads worst. It uses the commands, as a user would.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table
from templates import groups_of

from newsloom.evaluation import evaluate
from newsloom.evaluation.corpus import read_sets
from newsloom.models import Models

LABELLED = 20
SELECTORS = {
    "wicket-2015": [
        "--title",
        "#contentbody h1",
        "--body",
        "#contentbody",
        "--leave-out",
        "#contentbody > h1:first-child",
    ],
    "wicket-2024": [
        "--title",
        "header h1",
        "--published",
        "p.meta",
        "--body",
        "section div.l-full",
        "--leave-out",
        "p.meta",
    ],
    "ucf": [
        *(
            "--title",
            "#main_content h2",
            "--published",
            "span.date",
            "--authors",
            "p.article_info",
            "--body",
            "#main_content",
        ),
        *(
            "--leave-out",
            "h2, #related, #share, #back, .note, .article_info, .article_img",
            "--leave-out-text",
            "UCF Stands for Opportunity*",
        ),
    ],
}


def run(*arguments):
    subprocess.run([sys.executable, "-m", "newsloom", *map(str, arguments)], check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    groups, dev = groups_of(corpus, ["dev"]), read_sets(corpus, ["articles"], ["dev"])
    shipped, lines = evaluate(dev, Models()), []
    for name, selectors in SELECTORS.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder, rows, start = Path(temporary), groups[name], time.monotonic()
            for row in rows[:LABELLED]:
                shutil.copy(row.path, folder)
            run("label", folder, *selectors, "--url", rows[0].url, "--out", folder / "labels")
            run("train", "content", folder / "labels", "--out", folder)
            seconds, tuned = time.monotonic() - start, Models.found_in(folder)
            old, new = (evaluate(rows[LABELLED:], models) for models in (Models(), tuned))
            cost = max(shipped[metric].f1 - score.f1 for metric, score in evaluate(dev, tuned).items())
        figures = [f"{old[metric].f1:.3f} → {new[metric].f1:.3f}" for metric in ("body", "title")]
        lines.append([name, *figures, cost, f"{seconds:.0f}"])
    print_table("F1, shipped → tuned", ["site", "body", "title", "most lost on articles/dev", "seconds"], lines)


if __name__ == "__main__":
    main()
