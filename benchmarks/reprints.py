"""Precision and recall of grouping reprints, on real stories that are cut, extended and edited.

python benchmarks/reprints.py CORPUS [--split dev] [--errors]

Half of the split's English and Chinese stories get one to three copies, a fifth of them on the story's own site. The
other stories, and all stories of the `sites` set, stand beside them as they are: these share footers and formulas.
Everything is stored in a random order. A pair counts as found if both stories end in one group.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path

from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from stock import article, put

from newsloom import open_store
from newsloom.text.similarity import containment
from newsloom.text.tokens import words_of

MIN_WORDS = 100
SENTENCE = re.compile(r".+?(?:[。！？]|[.!?][\"”]? |\n+|\Z)", re.DOTALL)
WAYS = ("whole", "end cut", "lead cut", "thinned", "extended", "cut and extended", "edited")


def read(corpus, name, split):
    for line in (corpus / name / split / "index.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        if row["lang"] in {"en", "zh"} and row["labels"].get("body") and row["labels"].get("title"):
            yield row


def copied(sentences, way, donor, chance):
    """Cuts keep 35 to 85% of the sentences, and extensions add 10 to 100%, or up to 50% after a cut."""
    count = len(sentences)
    kept = max(2, round(count * chance.uniform(0.35, 0.85)))
    if way == "end cut":
        return sentences[:kept]
    if way == "lead cut":
        return sentences[-kept:]
    if way == "thinned":
        return [sentences[place] for place in sorted(chance.sample(range(count), min(kept, count)))]
    if way == "edited":  # two characters change in every third sentence
        places = [chance.randrange(len(each)) for each in sentences]
        edits = (f"{each[:place]}xx{each[place + 2 :]}" for each, place in zip(sentences, places, strict=True))
        return [edit if chance.random() < 1 / 3 else each for each, edit in zip(sentences, edits, strict=True)]
    if way == "cut and extended":
        sentences = sentences[:kept]
    if way != "whole":
        length = sum(map(len, sentences)) * chance.uniform(0.1, 1 if way == "extended" else 0.5)
        place = chance.choice([0, chance.randrange(len(sentences)), len(sentences)])
        sentences = [*sentences[:place], donor[: int(length)] + "\n", *sentences[place:]]
    return sentences


def make(corpus, split):
    """The stories, and for each URL its true group, its language and how it was made."""
    chance = random.Random(0)
    donors = defaultdict(list)
    for row in read(corpus, "articles", "train"):
        donors[row["lang"]].append(row["labels"]["body"])
    stories, truth = [], {}

    def add(row, body, group, way, **fields):
        fields = {"site": row["site"], "title": row["labels"]["title"], "published": "2024-05-01"} | fields
        story = article(len(stories), body=re.sub("\n+", "\n\n", body.strip()), language=row["lang"], **fields)
        stories.append(story)
        truth[story.url] = (group, row["lang"], way)

    groups = {}
    for row in read(corpus, "sites", split):
        # A site's second group holds the same stories after a redesign.
        if groups.setdefault(row["site"], row["group"]) == row["group"]:
            add(row, row["labels"]["body"], row["id"], "real")
    for row in read(corpus, "articles", split):
        body = row["labels"]["body"]
        add(row, body, row["id"], "real")
        if len(words_of(body)) < MIN_WORDS or chance.random() < 0.5:
            continue
        for number in range(chance.randint(1, 3)):
            way = chance.choice(WAYS)
            text = "".join(copied(SENTENCE.findall(body), way, donors[row["lang"]].pop(), chance))
            fields = {"published": str(date(2024, 5, 2) + timedelta(number))}
            if chance.random() < 0.8:
                fields["site"] = f"paper{chance.randrange(10**6)}.example"
            if chance.random() < 0.5:
                fields["title"] = "A headline of its own"
            add(row, text, row["id"], way, **fields)
    chance.shuffle(stories)
    return stories, truth


def pairs_in(groups):
    members = defaultdict(list)
    for url, group in groups.items():
        members[group].append(url)
    return {pair for urls in members.values() for pair in combinations(sorted(urls), 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--errors", action="store_true", help="show the pairs that were wrongly grouped")
    arguments = parser.parse_args()
    stories, truth = make(arguments.corpus, arguments.split)
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        put(f"{folder}/news.db", stories)
        seconds = time.process_time() - started
        with open_store(f"{folder}/news.db") as store:
            stored = {each.url: each for each in store.articles()}
    originals = {url: each.near_duplicate_of or url for url, each in stored.items()}
    found = pairs_in(originals)
    true = pairs_in({url: truth[url][0] for url in stored})

    rows = []
    for language in ("en", "zh"):
        own_found, own_true = ({pair for pair in pairs if truth[pair[0]][1] == language} for pairs in (found, true))
        right = len(own_found & own_true)
        count = sum(truth[url][1] == language for url in stored)
        rows.append(
            [language, count, len(own_true), len(own_found) - right, right / len(own_found), right / len(own_true)]
        )
    header = ["language", "stories", "true pairs", "other pairs", "precision", "recall"]
    print_table("Pairs. The corpus has reprints of its own, which count against precision.", header, rows)

    first = {group: url for url, (group, _, way) in truth.items() if way == "real"}
    bodies = {story.url: story.body for story in stories}
    sources = [[bodies[first[truth[url][0]]] for url in pair] for pair in found - true]
    apart = sum(max(containment(one, other), containment(other, one)) < 0.5 for one, other in sources)
    print(
        f"\nIn {apart} of the {len(sources)} other pairs, the real stories share under half of their runs of 4 words."
    )

    made, pointing = Counter(), Counter()
    for url, (group, _, way) in truth.items():
        if way != "real" and url in stored:
            made[way] += 1
            pointing[way] += originals[url] == originals.get(first[group])
    print_table(
        "Copies that name their original",
        ["copy", "made", "share"],
        [[w, made[w], pointing[w] / made[w]] for w in WAYS],
    )
    print(f"\nStoring took {1000 * seconds / len(stories):.2f} ms of processor time a story.")
    if arguments.errors:
        for pair in sorted(pair for pair in found - true if all(truth[url][2] == "real" for url in pair)):
            print(*(f"\n{url} {len(stored[url].body)} {stored[url].title} | {stored[url].body[:70]!r}" for url in pair))


if __name__ == "__main__":
    main()
