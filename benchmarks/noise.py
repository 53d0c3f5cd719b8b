"""The text classifier on sources that it has not seen. Each fold is fitted without some whole sources.

python benchmarks/noise.py CORPUS
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from tables import print_table

from newsloom.models.noise import KINDS, kind_probabilities
from newsloom.records import Kind
from newsloom.training.noise import fit_noise, labelled_texts

# Each fold takes away the only Chinese source of one kind, or all the sources of dev.
FOLDS = (
    "noise_itjuzi noise_sp500 noise_adgen noise_shops noise_51job noise_openterms noise_techcrunch fundus zh_daniel",
    "noise_baidu_jobs noise_capp noise_glassdoor noise_iflytek noise_notices noise_tosdr noise_weekly_jobs noise_yc "
    "noise_xwlb news424 world_news zh_sjtu_crawls",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    texts = labelled_texts(parser.parse_args().corpus, ["train", "dev"])
    is_right = defaultdict(list)
    for fold in map(str.split, FOLDS):
        weights = fit_noise([text for text in texts if text.source not in fold], seed=1)
        for text in (text for text in texts if text.source in fold):
            is_kept = kind_probabilities(weights, text.text, text.title)[KINDS.index(Kind.NEWS)] >= 0.5
            is_news = text.kind is Kind.NEWS
            group = "news kept" if is_news else "noise dropped"
            for source in (text.source, "all"):
                is_right[group, source].append(is_kept == is_news)
    lines = [[group, source, fmean(values), len(values)] for (group, source), values in sorted(is_right.items())]
    print_table("sources left out", ["", "source", "share", "texts"], lines)


if __name__ == "__main__":
    main()
