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
from newsloom.training.link_labels import model_labelled_lists
from newsloom.training.written import link_texts
from newsloom.urls import is_later_page, page_step, url_pattern

log = logging.getLogger(__name__)

SCHEDULE = Schedule(
    epochs=45,
    pages_a_batch=4,
    learning_rate=0.004,
    weight_decay=0.1,
    token_decay=1,
    dropout=0.07,
    token_dropout=0.3,
    number_dropout=0.1,
)
_UNKNOWN = -1
# Copies of each fully labelled list with parts cut away. All are held in memory, which bounds their number.
_CUT_COPIES = 4
# The corpus has several times as many articles as lists, and their guessed labels must not drown the real ones.
_ARTICLES_PER_EPOCH = 300
_GUESSED_PAGE_WEIGHT = 0.25
# A list that is only partly labelled, as for its pager alone, teaches less and is drawn less often.
_PARTLY_LABELLED_SHARE = 0.5
# Larger pages cost too much time. A labelled portal is worth far more of it than an article is.
_MAX_LIST_NODES = 12000
_MAX_ARTICLE_NODES = 1500
# Added to a class's count on a page, so that a class with one link there does not rule it.
_COUNT_SMOOTHING = 5.0
# A last segment longer than this is a headline's slug, and not a section's name.
_MAX_SECTION_SLUG_CHARS = 30
# A menu's entry is a few words.
_MAX_MENU_WORDS = 4
# The loss of the classes is a mean over a page's links, and so far smaller than that of the one next page.
_CLASS_LOSS_WEIGHT = 4
_PAGING_LOSS_WEIGHT = 0.3
# The labels are a model's, and some are wrong.
_LABEL_SMOOTHING = 0.02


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
    """Lists are few, so dev is used too. Articles add what can be known of their links without labels."""
    lists = read_sets(corpus, ["listings", "paging"], ["train", "dev"]) + model_labelled_lists(corpus)
    sites = [row for row in read_sets(corpus, ["listings", "sites"], ["train"]) if row.source and "sites" in row.source]
    articles = read_sets(corpus, ["articles"], ["train"]) if (corpus / "articles").exists() else []
    return [row for row in [*lists, *(row for row in sites if "article_links" in row.labels), *articles] if row.url]


def make_examples(rows: Sequence[Row]) -> list[list[Example]]:
    """For each usable row: its page as it is, then copies with parts cut away."""
    with ProcessPoolExecutor(2) as pool:
        return list(filter(None, pool.map(_examples_of, rows, chunksize=20)))


def _examples_of(row: Row) -> list[Example]:
    random = Random(row.id)
    cut_copies = _CUT_COPIES if "section_links" in row.labels else 0
    max_nodes = _MAX_ARTICLE_NODES if row.kind == "article" else _MAX_LIST_NODES
    examples = []
    for copy in range(1 + cut_copies):
        try:
            page = Page.parse(row.html(), row.url)
        except InputError as error:
            log.warning("%s is left out: %s", row.id, error)
            return []
        if copy:
            page = _cut(page, random)
        if page.anchors.urls and page.source.url and len(page.graph) < max_nodes:
            examples.append(_example(page, page.source.url, row))
    return examples


def _cut(page: Page, random: Random) -> Page:
    """The labelled lists are mostly portals. Without most of their boxes they look like a small site's."""
    graph = page.graph
    removed_share = random.uniform(0.3, 0.95)
    size = graph.end - graph.start
    max_box_size = size[0] / random.choice([4, 10, 30])
    is_box = (size <= max_box_size) & (size[graph.parent] > max_box_size) & (graph.end < graph.end[0])
    for node in np.flatnonzero(is_box).tolist():
        if random.random() < removed_share:
            for outermost in graph.elements_of(node)[:1]:
                outermost.extract()
    return Page(page.source)


def _example(page: Page, url: str, row: Row) -> Example:
    anchors = page.anchors
    size = len(page.graph)
    is_guessed = "article_links" not in row.labels
    targets = np.full(size, _UNKNOWN)
    targets[anchors.nodes] = _url_targets(page, url, row)[anchors.targets]

    # Every page counts alike, and a rare class on it for more than its share of the links.
    known = targets != _UNKNOWN
    weights = np.zeros(size, np.float32)
    weights[known] = (np.bincount(targets[known])[targets[known]] + _COUNT_SMOOTHING) ** -0.5
    page_weight = _GUESSED_PAGE_WEIGHT if is_guessed else 1
    weights *= page_weight / (weights.sum() + 1)

    # Choosing the root means that there is no next page.
    is_choice = np.zeros(size, bool)
    is_choice[anchors.nodes] = True
    is_choice[0] = True
    next_page = _next_page_nodes(page, url, row)
    only_guessed = is_guessed and row.kind == "article" and "paging" not in (row.source or "")
    return Example(
        compact(link_inputs(page, url)), row.site or row.id, targets, weights, next_page, is_choice, only_guessed
    )


def _is_among(page: Page, urls: Sequence[str] | None) -> Mask:
    """For each URL that the page links to."""
    wanted = set(map(comparable, urls or ()))
    return np.array([comparable(url) in wanted for url in page.anchors.urls])


def _url_targets(page: Page, url: str, row: Row) -> Ints:
    """The class of each URL that the page links to."""
    labels = row.labels
    targets = np.full(len(page.anchors.urls), _UNKNOWN)
    if "article_links" in labels:
        if "section_links" in labels:
            targets[:] = Target.OTHER
        targets[_is_among(page, labels.get("section_links"))] = Target.SECTION
        targets[_is_among(page, labels["article_links"])] = Target.ARTICLE
        targets[_is_among(page, labels.get("ignore_links"))] = _UNKNOWN
        targets[_is_among(page, [url])] = _UNKNOWN
    elif row.kind == "article":
        targets = _guess_targets(page, url)
    targets[_is_among(page, labels.get("next_links"))] = Target.OTHER
    targets[_is_among(page, labels.get("page_links"))] = Target.OTHER
    targets[~page.anchors.on_site] = _UNKNOWN
    return targets


def _next_page_nodes(page: Page, url: str, row: Row) -> Mask:
    anchors = page.anchors
    labels = row.labels
    nodes = np.zeros(len(page.graph), bool)
    is_one_step_on = np.array([page_step(url, other) == 1 for other in anchors.urls])
    if labelled := labels.get("next_page"):
        # Labelled by the word "next", on a blog that pages backwards.
        steps_back = (page_step(url, labelled) or 0) < 0
        is_next = is_one_step_on if steps_back else _is_among(page, [labelled])
        nodes[anchors.nodes] = is_next[anchors.targets]
    elif labels.get("next_links"):
        is_next = is_one_step_on & _is_among(page, labels["next_links"])
        nodes[anchors.nodes] = is_next[anchors.targets]
    else:
        is_labelled_as_last = "next_page" in labels or "next_links" in labels
        is_single_page = row.kind == "article" and not any(is_later_page(other, url) for other in anchors.urls)
        nodes[0] = is_labelled_as_last or is_single_page
    return nodes


def _guess_targets(page: Page, url: str) -> Ints:
    """On an article's page, links of its own URL pattern are articles, and the folders above it are sections.

    The words of its menus tell further sections from the site's own services.
    """
    pattern = url_pattern(url)
    own_path = comparable(url).partition("?")[0]
    has_number = "0" in pattern.partition("/")[2]
    is_article_pattern = has_number or ("*" in pattern and _ends_in_slug(own_path))

    def guess(other: str) -> int:
        path = comparable(other).removesuffix("?")
        if is_article_pattern and url_pattern(other) == pattern and path != own_path:
            return Target.ARTICLE if "0" in pattern or _ends_in_slug(path) else _UNKNOWN
        is_folder_above = "/" in path and own_path.startswith(f"{path}/")
        return Target.SECTION if is_folder_above else _UNKNOWN

    guesses = np.array(list(map(guess, page.anchors.urls)))
    known = dict.fromkeys(link_texts("sections"), Target.SECTION) | dict.fromkeys(link_texts("services"), Target.OTHER)
    for node, target in zip(page.anchors.nodes.tolist(), page.anchors.targets.tolist(), strict=True):
        if page.features.length[node] <= _MAX_MENU_WORDS:
            guesses[target] = known.get(page.graph.text(node).casefold(), guesses[target])
    return guesses


def _ends_in_slug(path: str) -> bool:
    return len(path.rpartition("/")[2]) > _MAX_SECTION_SLUG_CHARS


def _loss(backend: TorchBackend, weights: Weights, inputs: Inputs, batch: Sequence[Example], _: float) -> torch.Tensor:
    logits = links.forward(backend, weights, inputs)
    targets = torch.as_tensor(np.concatenate([example.targets for example in batch]))
    shares = backend.tensor(np.concatenate([example.weights for example in batch]))
    mistakes = cross_entropy(
        logits[:, :NEXT], targets, ignore_index=_UNKNOWN, reduction="none", label_smoothing=_LABEL_SMOOTHING
    )
    page = torch.repeat_interleave(torch.tensor([len(example.targets) for example in batch]))
    choices = torch.as_tensor(np.concatenate([example.is_choice for example in batch]))
    right = torch.as_tensor(np.concatenate([example.next_page for example in batch]))
    paging = page_choice_loss(logits[choices, NEXT], right[choices], page[choices])
    return (_CLASS_LOSS_WEIGHT * (mistakes * shares).sum() + _PAGING_LOSS_WEIGHT * paging.sum()) / len(batch)


def fit_links(pages: Sequence[Sequence[Example]], schedule: Schedule, seed: int) -> Weights:
    """Fits a new network on the examples of `make_examples`."""
    articles = [variants[0] for variants in pages if variants[0].only_guessed]
    lists = [variants for variants in pages if not variants[0].only_guessed]

    def draw(random: np.random.Generator) -> list[Example]:
        some_articles = [articles[place] for place in random.permutation(len(articles))[:_ARTICLES_PER_EPOCH]]
        some_lists = []
        for variants in lists:
            is_fully_labelled = len(variants) > 1
            if is_fully_labelled or random.random() < _PARTLY_LABELLED_SHARE:
                some_lists.append(variants[int(random.integers(len(variants)))])
        return some_lists + some_articles

    originals = [variants[0] for variants in pages]
    return fit(links.shapes(originals[0].inputs), originals, draw, _loss, schedule, seed)


def train(corpus: Path, seed: int) -> Weights:
    """Trains the network anew on a corpus."""
    return fit_links(make_examples(training_rows(corpus)), SCHEDULE, seed)


def tune(rows: Sequence[Row], held_out: Sequence[Row], seed: int) -> Weights:
    """Fine-tunes the shipped network, until the loss on `held_out` stops falling."""
    originals = [variants[0] for variants in make_examples(held_out)]
    return fitting.tune(Models().links, make_examples(rows), originals, _loss, seed)
