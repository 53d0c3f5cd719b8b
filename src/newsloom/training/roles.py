"""Trains the line-role network.

python -m newsloom.training.roles CORPUS --halves FOLDER --out OUT.npz
"""

from __future__ import annotations

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch

from newsloom.evaluation.blocks import NEEDED, OPTIONAL, LabelledPage, block_texts
from newsloom.models import roles, save_weights
from newsloom.models.line_cues import CUE_KINDS, cue_table, hash_table
from newsloom.models.line_inputs import Bags
from newsloom.models.loops.line_wording import token_rows
from newsloom.models.network import Weights, linear
from newsloom.page.arrays import Floats, Hashes, prefix_sums, sorted_set
from newsloom.text.languages import every_language, line_cues
from newsloom.training.fitting import Schedule, TorchBackend, initial_weight, prepare_torch, side_by_side
from newsloom.training.halves import Halves
from newsloom.training.model_labels import pages_with_roles
from newsloom.training.role_alterations import donors_by_language
from newsloom.training.role_examples import TEMPLATE_SHARE, UNKNOWN, Example, PageExamples, examples_of
from newsloom.training.role_wordings import Wordings, wording_batches

log = logging.getLogger(__name__)

# Chosen on sites held out of the labels. Nearby values did no better, and twice the width little.
SCHEDULE = Schedule(
    epochs=50,
    pages_a_batch=32,
    learning_rate=0.005,
    weight_decay=0.3,
    token_decay=4,
    dropout=0.1,
    token_dropout=0.4,
    number_dropout=0.1,
)
_MIN_SITES_PER_TOKEN = 12
"""Rarer tokens gained next to nothing, and double the file."""
_ALTERED_SHARE = 0.4
"""How often a page is drawn from among its altered copies."""
_WRITTEN_PAGE_DRAWS = 2
"""In an epoch. These pages are short, and each stands for a layout."""
_WORDING_WEIGHT = 0.5
"""The role is also guessed from the wording alone, which the markup would otherwise spare the network from reading."""
_WRITTEN_WEIGHT = 0.8
"""Of a batch of written lines, beside a page."""
_LABEL_NOISE = 0.001
"""Bounds the loss of a line whose label is wrong."""
_EXACT_ROLE_WEIGHT = 0.3
"""The exact role counts for this much beside the side that it is on: in the body or out of it."""
_UNSELECTED_WEIGHT = 0.5
"""Lines outside the first stage's body were labelled less closely."""

_IS_NEEDED = torch.tensor([role in NEEDED for role in roles.ROLES])
_IS_OPTIONAL = torch.tensor([role in OPTIONAL for role in roles.ROLES])
_SIDE = _IS_NEEDED * 1 + _IS_OPTIONAL * 2
_SHOWS_IN_WORDING = torch.tensor([role not in {"boilerplate", "comment", "embed", "hidden"} for role in roles.ROLES])
_RARITY = torch.tensor([4.0 if role in {"bio", "legal"} else 1.0 for role in roles.ROLES])
"""Biographies and legal lines are few and stand in the same place. Unweighted, most biographies were called legal."""
_SAME_SIDE = _SIDE[:, None] == _SIDE[None, :]


def current_cues() -> Hashes:
    """The table of the language files' cue words as they are now."""
    terms = {kind: list(line_cues(kind)) for kind in CUE_KINDS}
    for kind in ("by", "helpers", "source", "months"):
        terms[kind] = [term.partition("=")[0] for term in getattr(every_language(), kind)]
    return cue_table(terms)


def train(pages: Sequence[LabelledPage], halves: Halves, seed: int = 0) -> Weights:
    """Fits the network to these pages."""
    cues = current_cues()
    texts = [block_texts(page.row.html()) for page in pages]
    wordings = wording_batches(donors_by_language(pages, texts), cues, seed)
    return {**fit(examples_of(pages, texts, halves, cues, seed), wordings, seed), "cues": cues}


def fit(
    pages: Sequence[PageExamples], wordings: Sequence[Wordings], seed: int, schedule: Schedule = SCHEDULE
) -> Weights:
    """The weights, but for the cue words."""
    prepare_torch(seed)
    random = np.random.default_rng(seed)
    examples = [page.by_network for page in pages]
    word_bags = [(each.site, each.inputs.text.bags) for each in examples]
    word_bags += [(f"batch {number}", batch.inputs.bags) for number, batch in enumerate(wordings)]
    word_vocabulary, word_tokens = _vocabulary(word_bags)
    markup_vocabulary, markup_tokens = _vocabulary((each.site, each.inputs.markup) for each in examples)
    vocabularies = {"word_vocabulary": word_vocabulary, "markup_vocabulary": markup_vocabulary}
    tokens = {"word_tokens": word_tokens, "markup_tokens": markup_tokens}
    shapes = roles.shapes(examples[0].inputs)
    shapes |= {"by_wording": (roles.WORDING_WIDTH, len(roles.ROLES)), "by_wording.bias": (len(roles.ROLES),)}
    layers = {name: initial_weight(name, shape).requires_grad_() for name, shape in shapes.items()}
    groups: list[dict[str, Any]] = [
        {"params": list(tokens.values()), "weight_decay": schedule.token_decay},
        {"params": list(layers.values()), "weight_decay": schedule.weight_decay},
    ]
    weights = {**vocabularies, **tokens, **layers}
    optimiser = torch.optim.AdamW(groups, fused=True)

    places = np.repeat(np.arange(len(pages)), [_WRITTEN_PAGE_DRAWS if page.is_written else 1 for page in pages])
    for epoch in range(schedule.epochs):
        drawn = [_draw(pages[place], random) for place in random.permutation(places)]
        losses = []
        for start in range(0, len(drawn), schedule.pages_a_batch):
            progress = (epoch + start / len(drawn)) / schedule.epochs
            for group in optimiser.param_groups:
                group["lr"] = schedule.learning_rate_at(progress)
            batch = drawn[start : start + schedule.pages_a_batch]
            loss = _loss(weights, batch, schedule, random)
            if wordings:
                loss += _wording_loss(weights, wordings[int(random.integers(len(wordings)))], schedule, random)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            losses.append(loss.item())
        log.info("epoch %d of %d: loss %.3f", epoch + 1, schedule.epochs, fmean(losses))
    return vocabularies | {name: each.numpy(force=True) for name, each in (tokens | layers).items()}


@dataclass(frozen=True)
class _LineBackend(TorchBackend):
    """Lines are few enough for each to have its own dropout."""

    random: np.random.Generator

    def activate(self, values: torch.Tensor) -> torch.Tensor:
        return values.relu() * self.tensor(_dropout_mask(tuple(values.shape), self.dropout, self.random))


def _dropout_mask(shape: tuple[int, ...], rate: float, random: np.random.Generator) -> Floats:
    return (random.random(shape, np.float32) >= rate) * np.float32(1 / (1 - rate))


def _vocabulary(pages: Iterable[tuple[str, Bags]]) -> tuple[Hashes, torch.Tensor]:
    """The table of the tokens that enough sites have, and their embeddings, which begin by saying nothing."""
    by_site: dict[str, list[Hashes]] = defaultdict(list)
    for site, bags in pages:
        by_site[site].append(bags.tokens)
    once_a_site = np.concatenate([sorted_set(np.concatenate(tokens)) for tokens in by_site.values()])
    tokens, sites = np.unique(once_a_site, return_counts=True)
    known = tokens[sites >= _MIN_SITES_PER_TOKEN].tolist()
    table = hash_table({token: row for row, token in enumerate(known, 1)})
    return table, torch.zeros(len(known) + 1, roles.TOKEN_WIDTH, requires_grad=True)


def _draw(page: PageExamples, random: np.random.Generator) -> Example:
    if page.altered and random.random() < _ALTERED_SHARE:
        return page.altered[random.integers(len(page.altered))]
    return page.by_template if random.random() < TEMPLATE_SHARE else page.by_network


def _loss(weights: Weights, batch: Sequence[Example], schedule: Schedule, random: np.random.Generator) -> torch.Tensor:
    backend = _LineBackend(schedule.dropout, random)
    pages = [example.inputs for example in batch]
    sizes = [len(page.numbers) for page in pages]

    def blurred(numbers: Floats) -> Floats:
        """Hides some features, the same ones in all lines of a page."""
        return numbers * _dropout_mask((len(pages), numbers.shape[1]), schedule.number_dropout, random).repeat(sizes, 0)

    words = _bag_sums(weights, "word", [page.text.bags for page in pages], schedule.token_dropout, random)
    markup = _bag_sums(weights, "markup", [page.markup for page in pages], schedule.token_dropout, random)
    wording = roles.read_wording(backend, weights, blurred(np.vstack([page.text.numbers for page in pages])), words)
    graph = side_by_side(list(map(roles.graph_of, pages)))
    logits = roles.forward(backend, weights, replace(graph, numbers=blurred(graph.numbers)), wording, markup)

    targets = torch.as_tensor(np.concatenate([example.targets for example in batch]))
    losses = _line_losses(logits, targets)
    by_wording = _line_losses(linear(backend, weights, "by_wording", wording), targets)
    losses += _WORDING_WEIGHT * _SHOWS_IN_WORDING[targets] * by_wording
    return losses @ backend.tensor(np.concatenate([_line_weights(example) for example in batch])) / len(batch)


def _wording_loss(weights: Weights, batch: Wordings, schedule: Schedule, random: np.random.Generator) -> torch.Tensor:
    backend = _LineBackend(schedule.dropout, random)
    words = _bag_sums(weights, "word", [batch.inputs.bags], schedule.token_dropout, random)
    wording = roles.read_wording(backend, weights, batch.inputs.numbers, words)
    losses = _line_losses(linear(backend, weights, "by_wording", wording), torch.as_tensor(batch.targets))
    return _WRITTEN_WEIGHT * losses.mean()


def _line_losses(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    log_probabilities = logits.log_softmax(1)
    exact = log_probabilities.gather(1, targets.clamp(min=0)[:, None])[:, 0]
    side = (log_probabilities.exp() * _SAME_SIDE[targets]).sum(1).add(_LABEL_NOISE).log()
    return -side - _EXACT_ROLE_WEIGHT * _RARITY[targets] * exact


def _line_weights(example: Example) -> Floats:
    """One page with fifty wrong lines is one mistake, so a long page's lines count for less."""
    weights = np.where(example.is_selected, 1, _UNSELECTED_WEIGHT) * (example.targets != UNKNOWN)
    return np.asarray(weights / np.sqrt(len(weights) + 10), np.float32)


def _bag_sums(
    weights: Weights, kind: str, pages: Sequence[Bags], dropout: float, random: np.random.Generator
) -> torch.Tensor:
    """As `embed_bags`, with some of the tokens hidden."""
    rows = token_rows(np.concatenate([bags.tokens for bags in pages]), weights[f"{kind}_vocabulary"])
    shares = np.concatenate([bags.weights for bags in pages]) * _dropout_mask(rows.shape, dropout, random)
    starts = prefix_sums(np.concatenate([np.diff(bags.offsets) for bags in pages]))[:-1]
    is_read = (rows > 0) & (shares > 0)
    lines = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(rows)))
    embeddings = weights[f"{kind}_tokens"].index_select(0, torch.as_tensor(rows[is_read]))
    weighted = embeddings * torch.as_tensor(shares[is_read])[:, None]
    return torch.zeros(len(starts), roles.TOKEN_WIDTH).index_add(0, torch.as_tensor(lines[is_read]), weighted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--halves", type=Path, required=True, help="the folder that newsloom.training.halves wrote")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    save_weights(arguments.out, train(pages_with_roles(arguments.corpus), Halves.load(arguments.halves)))


if __name__ == "__main__":
    main()
