"""Trains the links network."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from newsloom.errors import InputError
from newsloom.evaluation.corpus import Row, read_sets
from newsloom.evaluation.metrics import comparable
from newsloom.models import Models, links
from newsloom.models.links import NEXT, Target, link_inputs
from newsloom.models.network import Inputs, Weights
from newsloom.page import Page
from newsloom.page.arrays import Floats, Ints, Mask
from newsloom.training import fitting
from newsloom.training.fitting import Schedule, TorchBackend, compact, fit, page_choice_loss
from newsloom.training.written import link_texts
from newsloom.urls import is_later_page, page_step, url_pattern

log = logging.getLogger(__name__)

SCHEDULE = Schedule(
    epochs=45,
    pages_a_batch=4,
    learning_rate=0.004,
    weight_decay=0.1,
    token_decay=1,
    dropout=0.15,
    token_dropout=0.3,
    number_dropout=0.1,
)
_UNKNOWN = -1
_CUTS = 4
_ARTICLES_AN_EPOCH = 300


@dataclass(frozen=True)
class Example:
    inputs: Inputs
    site: str
    targets: Ints
    weights: Floats
    next_page: Mask
    """The right choices among the nodes; none where the next page is unknown."""
    is_choice: Mask
    only_guessed: bool


def training_rows(corpus: Path) -> list[Row]:
    """Lists are few, so dev is used too. Story pages add what can be known of their links without labels."""
    lists = read_sets(corpus, ["listings", "paging"], ["train", "dev"])
    sites = [row for row in read_sets(corpus, ["listings", "sites"], ["train"]) if row.source and "sites" in row.source]
    stories = read_sets(corpus, ["articles"], ["train"]) if (corpus / "articles").exists() else []
    return [row for row in [*lists, *(row for row in sites if "article_links" in row.labels), *stories] if row.url]


def make_examples(rows: Sequence[Row]) -> list[list[Example]]:
    """For each usable row: its page as it is, then copies with parts cut away."""
    with ProcessPoolExecutor(2) as pool:
        return list(filter(None, pool.map(_examples_of, rows, chunksize=20)))


def _examples_of(row: Row) -> list[Example]:
    random, examples = Random(row.id), []
    for copy in range(1 + _CUTS if "section_links" in row.labels else 1):
        try:
            page = Page.parse(row.html(), row.url)
        except InputError as error:
            log.warning("%s is left out: %s", row.id, error)
            return []
        page = _cut(page, random) if copy else page
        if page.anchors.urls and page.source.url and len(page.graph) < (12000 if row.kind != "article" else 1500):
            examples.append(_example(page, page.source.url, row))
    return examples


def _cut(page: Page, random: Random) -> Page:
    """The labelled lists are mostly portals. Without most of their boxes they look like a small site's."""
    graph, share = page.graph, random.uniform(0.3, 0.95)
    size = graph.end - graph.start
    limit = size[0] / random.choice([4, 10, 30])
    for node in np.flatnonzero((size <= limit) & (size[graph.parent] > limit) & (graph.end < graph.end[0])).tolist():
        for element in graph.elements_of(node)[:1] if random.random() < share else ():
            element.extract()
    return Page(page.source)


def _example(page: Page, url: str, row: Row) -> Example:
    anchors, labels, size = page.anchors, row.labels, len(page.graph)
    keys = np.array(list(map(comparable, anchors.urls)), object)

    def among(*names: str) -> Mask:
        wanted = {comparable(each) for name in names for each in labels.get(name) or ()}
        return np.array([key in wanted for key in keys])

    guessed = "article_links" not in labels
    of_url = _guess_targets(page, url) if row.kind == "article" else np.full(len(keys), _UNKNOWN)
    if not guessed:
        of_url[:] = Target.OTHER if "section_links" in labels else _UNKNOWN
        of_url[among("section_links")], of_url[among("article_links")] = Target.SECTION, Target.ARTICLE
        of_url[among("ignore_links")] = _UNKNOWN
        of_url[keys == comparable(url)] = _UNKNOWN
    of_url[among("next_links", "page_links")] = Target.OTHER
    of_url[~anchors.on_site] = _UNKNOWN
    targets, weights = np.full(size, _UNKNOWN), np.zeros(size, np.float32)
    targets[anchors.nodes] = of_url[anchors.targets]
    # Every page counts alike, and a rare class on it for more than its share of the links.
    known = targets != _UNKNOWN
    weights[known] = (np.bincount(targets[known])[targets[known]] + 5.0) ** -0.5
    weights *= (0.25 if guessed else 1) / (weights.sum() + 1)

    next_page, is_choice = np.zeros(size, bool), np.zeros(size, bool)
    is_choice[anchors.nodes] = is_choice[0] = True
    steps = np.array([page_step(url, each) == 1 for each in anchors.urls])
    if labels.get("next_page") and (page_step(url, labels["next_page"]) or 0) < 0:
        next_page[anchors.nodes] = steps[anchors.targets]  # labelled by the word "next", on a blog that pages backwards
    elif labels.get("next_page"):
        next_page[anchors.nodes] = (keys == comparable(labels["next_page"]))[anchors.targets]
    elif labels.get("next_links"):
        next_page[anchors.nodes] = (steps & among("next_links"))[anchors.targets]
    else:
        continued = row.kind == "article" and any(is_later_page(each, url) for each in anchors.urls)
        next_page[0] = "next_page" in labels or "next_links" in labels or (row.kind == "article" and not continued)
    only_guessed = guessed and row.kind == "article" and "paging" not in (row.source or "")
    return Example(
        compact(link_inputs(page, url)), row.site or row.id, targets, weights, next_page, is_choice, only_guessed
    )


def _guess_targets(page: Page, url: str) -> Ints:
    """On a story's page, links shaped like its own address are stories, and the folders above it are sections.

    The words of its menus tell further sections from the site's own services.
    """
    shape, own = url_pattern(url), comparable(url).partition("?")[0]
    telling = "0" in shape.partition("/")[2] or ("*" in shape and len(own.rpartition("/")[2]) > 30)

    def guess(other: str) -> int:
        path = comparable(other).removesuffix("?")
        if telling and url_pattern(other) == shape and path != own:
            return Target.ARTICLE if "0" in shape or len(path.rpartition("/")[2]) > 30 else _UNKNOWN
        return Target.SECTION if "/" in path and own.startswith(f"{path}/") else _UNKNOWN

    guesses = np.array(list(map(guess, page.anchors.urls)))
    known = dict.fromkeys(link_texts("sections"), Target.SECTION) | dict.fromkeys(link_texts("services"), Target.OTHER)
    for node, target in zip(page.anchors.nodes.tolist(), page.anchors.targets.tolist(), strict=True):
        if page.features.length[node] <= 4:
            guesses[target] = known.get(page.graph.text(node).casefold(), guesses[target])
    return guesses


def _loss(backend: TorchBackend, weights: Weights, inputs: Inputs, batch: Sequence[Example], _: float) -> torch.Tensor:
    logits = links.forward(backend, weights, inputs)
    targets = torch.as_tensor(np.concatenate([example.targets for example in batch]))
    shares = backend.tensor(np.concatenate([example.weights for example in batch]))
    mistakes = cross_entropy(logits[:, :NEXT], targets, ignore_index=_UNKNOWN, reduction="none", label_smoothing=0.02)
    page = torch.repeat_interleave(torch.tensor([len(example.targets) for example in batch]))
    choices = torch.as_tensor(np.concatenate([example.is_choice for example in batch]))
    right = torch.as_tensor(np.concatenate([example.next_page for example in batch]))
    paging = page_choice_loss(logits[choices, NEXT], right[choices], page[choices])
    return (4 * (mistakes * shares).sum() + 0.3 * paging.sum()) / len(batch)


def fit_links(pages: Sequence[Sequence[Example]], schedule: Schedule, seed: int) -> Weights:
    stories = [variants[0] for variants in pages if variants[0].only_guessed]
    lists = [variants for variants in pages if not variants[0].only_guessed]

    def draw(random: np.random.Generator) -> list[Example]:
        taken = (variants for variants in lists if len(variants) > 1 or random.random() < 0.5)
        some_stories = [stories[place] for place in random.permutation(len(stories))[:_ARTICLES_AN_EPOCH]]
        return [variants[int(random.integers(len(variants)))] for variants in taken] + some_stories

    originals = [variants[0] for variants in pages]
    return fit(links.shapes(originals[0].inputs), originals, draw, _loss, schedule, seed)


def train(corpus: Path, seed: int) -> Weights:
    return fit_links(make_examples(training_rows(corpus)), SCHEDULE, seed)


def tune(rows: Sequence[Row], held_out: Sequence[Row], seed: int) -> Weights:
    originals = [variants[0] for variants in make_examples(held_out)]
    return fitting.tune(Models().links, make_examples(rows), originals, _loss, seed)
