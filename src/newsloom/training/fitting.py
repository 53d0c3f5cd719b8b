"""What the training of both graph networks shares: the PyTorch backend, batches and the loop."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from torch.nn import functional

from newsloom.errors import InputError
from newsloom.models.loops.gathering import Gathering
from newsloom.models.network import WIDTH, Inputs, Shapes, Weights, layer_names
from newsloom.page.arrays import Floats, Ints, Mask, ints
from newsloom.page.cues import current_cue_words
from newsloom.page.tags import NAMES
from newsloom.page.tokens import MARKUP_SLOTS, TOKEN_BUCKETS

log = logging.getLogger(__name__)

_NOT_LEARNED = frozenset({"vocabulary", "version", "cue_words"})

_MIN_SITES_PER_TOKEN = 25
"""Rarer tokens let a network learn pages by heart: with all of them, body F1 was 0.99 on train and 0.94 on dev."""

_MAX_PROBED_EXAMPLES = 2000
"""A unit that fires at all does so on far more than one page in this many."""


class Example(Protocol):
    @property
    def inputs(self) -> Inputs: ...
    @property
    def site(self) -> str: ...


E = TypeVar("E", bound=Example)


@dataclass(frozen=True)
class Schedule:
    epochs: int
    pages_a_batch: int
    learning_rate: float
    weight_decay: float
    token_decay: float
    dropout: float
    token_dropout: float
    number_dropout: float

    def learning_rate_at(self, progress: float) -> float:
        """It warms up over the first 3% of training, and then falls to 0. `progress` runs from 0 to 1."""
        return self.learning_rate * min(progress / 0.03 + 0.01, 1 - progress)


_TUNING = Schedule(
    epochs=30,
    pages_a_batch=4,
    learning_rate=0.002,
    weight_decay=0,
    token_decay=0,
    dropout=0.05,
    token_dropout=0.15,
    number_dropout=0.02,
)
_MANY_SITES = 8
"""Labels from this many sites should improve the network for all sites, so it is tuned more gently."""
_MIN_PAGES_PER_TOKEN = 3
"""On a few sites, a token that recurs is the site's own markup, which is what there is to learn."""
_MIN_PAGES_PER_EPOCH = 48
"""A handful of pages is repeated, or an epoch would be a single step."""
_PATIENCE_EPOCHS = 6
_ALTERED_SHARE = 0.4
"""How often a page is drawn from among its altered copies."""
_FEW_PAGES_SLACK = 1.5
"""Two held-out pages may be easy ones, whose loss says little. Then only a clear rise stops the tuning."""


@dataclass(frozen=True)
class TorchBackend:
    dropout: float

    def tensor(self, array: Floats) -> torch.Tensor:
        return torch.as_tensor(np.ascontiguousarray(array, np.float32))

    def array(self, tensor: torch.Tensor) -> Floats:
        return tensor.numpy(force=True)

    def product(self, values: torch.Tensor, matrix: torch.Tensor) -> torch.Tensor:
        return values @ matrix

    def rows(self, table: torch.Tensor, places: Ints) -> torch.Tensor:
        return table.index_select(0, _places(places.ravel())).reshape(*places.shape, -1)

    def row_sums(self, table: torch.Tensor, places: Ints) -> torch.Tensor:
        node, slot = np.nonzero(places)
        return table.new_zeros(len(places), table.shape[1]).index_add(
            0, _places(node), table.index_select(0, _places(places[node, slot]))
        )

    def messages(self, state: torch.Tensor, matrix: torch.Tensor, gathering: Gathering) -> torch.Tensor:
        sent = (state @ matrix).reshape(gathering.rows.size, -1)
        group_sizes = np.diff(gathering.starts, append=len(gathering.members))
        groups = np.repeat(np.arange(len(group_sizes)), group_sizes)
        sums = sent.new_zeros(len(group_sizes), sent.shape[1])
        sums = sums.index_add(0, _places(groups), self.rows(sent, gathering.members))
        return torch.cat([sums * self.tensor(gathering.shares), sent])

    def activate(self, values: torch.Tensor) -> torch.Tensor:
        # Whole channels drop out: a draw for every node would take as long as the rest of the step.
        return values.relu() * functional.dropout(torch.ones(values.shape[1]), self.dropout)


def _places(places: Ints) -> torch.Tensor:
    return torch.as_tensor(places.astype(np.int64))


def compact(inputs: Inputs) -> Inputs:
    """The same in a third of the memory."""
    edges = (each.astype(np.int32) for each in (inputs.neighbours, inputs.groups))
    return Inputs(np.ascontiguousarray(inputs.numbers, np.float16), inputs.tokens, *edges)


def side_by_side(pages: Sequence[Inputs]) -> Inputs:
    starts = np.cumsum([0, *(len(page.tokens) for page in pages)])
    return Inputs(
        np.vstack([page.numbers for page in pages]),
        np.vstack([page.tokens for page in pages]),
        np.vstack([page.neighbours + start for page, start in zip(pages, starts, strict=False)]),
        np.vstack([page.groups + start for page, start in zip(pages, starts, strict=False)]),
    )


def page_choice_loss(logits: torch.Tensor, right: torch.Tensor, page: torch.Tensor) -> torch.Tensor:
    """For each page, the negative log of the probability that a softmax over its nodes gives to the right ones."""
    shape = (int(page[-1]) + 1, *logits.shape[1:])
    raised = logits.clamp(-40, 40).double().exp()
    total, chosen = (raised.new_zeros(shape).index_add(0, page, each) for each in (raised, raised * right))
    return torch.where(chosen > 0, total.log() - chosen.clamp(min=1e-30).log(), 0).float()


def initial_weight(name: str, shape: tuple[int, ...]) -> torch.Tensor:
    if name.endswith(".bias"):
        return torch.zeros(shape)
    return torch.randn(shape) * float(shape[0] ** -0.5) * (0.4 if name.endswith(".out") else 1)


def vocabulary_of(pages: Iterable[tuple[str, Ints]], min_sites: int = _MIN_SITES_PER_TOKEN) -> Ints:
    """For pages given as their site and tokens: each token's row, or 0 if too few sites have it."""
    by_site: dict[str, set[int]] = {}
    for site, tokens in pages:
        by_site.setdefault(site, set()).update(np.unique(tokens).tolist())
    sites = np.bincount(ints(token for tokens in by_site.values() for token in tokens), minlength=TOKEN_BUCKETS)
    known = sites >= min_sites
    known[0] = False
    return (np.cumsum(known) * known).astype(np.uint16)


def _blurred(inputs: Inputs, rate: float, random: np.random.Generator) -> Inputs:
    """Hides some of the page's tokens, or all its class names, as on a site that words them otherwise."""
    hidden = (random.random(1024) < rate)[inputs.tokens % 1024]
    hidden[:, :MARKUP_SLOTS] |= random.random() < 0.1
    return replace(inputs, tokens=np.where(hidden & (inputs.tokens > len(NAMES)), 0, inputs.tokens))


Loss = Callable[[TorchBackend, Weights, Inputs, Sequence[E], float], torch.Tensor]
"""It is also told how far training has come, from 0 to 1."""
Draw = Callable[[np.random.Generator], Sequence[E]]
"""Gives one epoch's examples."""


def fit(
    shapes: Shapes, examples: Sequence[E], draw: Draw[E], loss_of: Loss[E], schedule: Schedule, seed: int
) -> Weights:
    with _device(seed):
        vocabulary = vocabulary_of((example.site, example.inputs.tokens) for example in examples)
        layers = {name: initial_weight(name, shape) for name, shape in shapes.items()}
        weights = {"vocabulary": vocabulary, "tokens": torch.zeros(int(vocabulary.max()) + 1, WIDTH), **layers}
        for epoch, loss in enumerate(_epochs(weights, draw, loss_of, schedule, seed), 1):
            log.info("epoch %d of %d: loss %.3f", epoch, schedule.epochs, loss)
        return _arrays(_without_dead_units(weights, examples, loss_of))


def _without_dead_units(weights: Weights, examples: Sequence[E], loss_of: Loss[E]) -> Weights:
    """Drops the layers' hidden units that fire on no example. They would only cost time."""
    layers = layer_names(weights)
    biases = [weights[f"{name}.bias"] for name in layers]
    is_alive = [torch.zeros(len(bias), dtype=torch.bool) for bias in biases]
    for example in examples[:: 1 + len(examples) // _MAX_PROBED_EXAMPLES]:
        loss = loss_of(TorchBackend(0), weights, example.inputs, [example], 1)
        for alive, gradient in zip(is_alive, torch.autograd.grad(loss, biases), strict=True):
            alive |= gradient != 0
    pruned = dict(weights)
    for name, alive in zip(layers, is_alive, strict=True):
        if alive.any():
            pruned[name] = weights[name][:, alive]
            pruned[f"{name}.bias"] = weights[f"{name}.bias"][alive]
            pruned[f"{name}.out"] = weights[f"{name}.out"][alive]
    return pruned


def tune(start: Weights, pages: Sequence[Sequence[E]], held_out: Sequence[E], loss_of: Loss[E], seed: int) -> Weights:
    """Goes on from `start` while the loss on `held_out` falls. Each page comes with its altered copies."""
    if not pages or not held_out:
        raise InputError("too few of the labelled pages can be used")
    is_many = len({variants[0].site for variants in pages}) >= _MANY_SITES
    schedule = replace(_TUNING, learning_rate=_TUNING.learning_rate / (10 if is_many else 1))

    def draw(random: np.random.Generator) -> list[E]:
        examples = []
        for place in random.permutation(max(len(pages), _MIN_PAGES_PER_EPOCH)):
            variants = pages[place % len(pages)]
            variant = int(random.integers(len(variants)))
            examples.append(variants[variant] if random.random() < _ALTERED_SHARE else variants[0])
        return examples

    def held_out_loss() -> float:
        with torch.no_grad():
            return fmean(loss_of(TorchBackend(0), weights, each.inputs, [each], 0).item() for each in held_out)

    with _device(seed):
        weights = _tensors(start)
        originals = [variants[0] for variants in pages]
        if is_many:
            own_tokens = vocabulary_of((page.site, page.inputs.tokens) for page in originals)
        else:
            by_page = [(str(number), page.inputs.tokens) for number, page in enumerate(originals)]
            own_tokens = vocabulary_of(by_page, _MIN_PAGES_PER_TOKEN)
        weights |= _with_tokens(start, own_tokens > 0)

        slack = 1 if is_many else _FEW_PAGES_SLACK
        best = _arrays(weights)
        best_epoch = 0
        min_loss = held_out_loss()
        for epoch, _ in enumerate(_epochs(weights, draw, loss_of, schedule, seed), 1):
            loss = held_out_loss()
            log.info("epoch %d: loss on held-out pages %.3f", epoch, loss)
            if loss < min_loss * slack:
                best = _arrays(weights)
                best_epoch = epoch
                min_loss = min(loss, min_loss)
            elif epoch - best_epoch >= _PATIENCE_EPOCHS:
                break
        return best


def _with_tokens(start: Weights, wanted: Mask) -> Weights:
    """The vocabulary with further tokens, which begin by saying nothing."""
    vocabulary = start["vocabulary"].copy()
    known = len(start["tokens"])
    added = np.flatnonzero(wanted & (vocabulary == 0))[: np.iinfo(vocabulary.dtype).max - known]
    vocabulary[added] = known + np.arange(len(added))
    return {"vocabulary": vocabulary, "tokens": torch.tensor(np.pad(start["tokens"], ((0, len(added)), (0, 0))))}


def prepare_torch(seed: int) -> None:
    """Makes training repeatable, and quick on small graphs."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # a second thread gains little, and results would vary with it
    # oneDNN plans anew for each shape of a product, and no two batches have the same.
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]


def _device(seed: int) -> torch.device:
    prepare_torch(seed)
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _tensors(weights: Weights) -> dict[str, Any]:
    return {name: torch.tensor(each) for name, each in weights.items() if name not in _NOT_LEARNED}


def _arrays(weights: Weights) -> Weights:
    """The model as it is saved, with the cue words that its examples were made with."""
    learned = {name: each.numpy(force=True).copy() for name, each in weights.items() if name not in _NOT_LEARNED}
    return {"vocabulary": weights["vocabulary"], **learned, "cue_words": np.frombuffer(current_cue_words(), np.uint8)}


def _epochs(weights: Weights, draw: Draw[E], loss_of: Loss[E], schedule: Schedule, seed: int) -> Iterator[float]:
    """Changes the weights in place, and gives each epoch's loss."""
    random = np.random.default_rng(seed)
    backend = TorchBackend(schedule.dropout)
    tokens = weights["tokens"].requires_grad_()
    layers = [each.requires_grad_() for name, each in weights.items() if name not in {"vocabulary", "tokens"}]
    groups: list[dict[str, Any]] = [{"params": [tokens], "weight_decay": schedule.token_decay}, {"params": layers}]
    optimiser = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    for epoch in range(schedule.epochs):
        drawn = draw(random)
        losses = []
        order = random.permutation(len(drawn))
        for start in range(0, len(order), schedule.pages_a_batch):
            progress = (epoch + start / len(order)) / schedule.epochs
            for group in optimiser.param_groups:
                group["lr"] = schedule.learning_rate_at(progress)
            batch = [drawn[place] for place in order[start : start + schedule.pages_a_batch]]
            inputs = side_by_side([_blurred(each.inputs, schedule.token_dropout, random) for each in batch])
            keep = (random.random(inputs.numbers.shape[1]) > schedule.number_dropout) / (1 - schedule.number_dropout)
            inputs = replace(inputs, numbers=inputs.numbers * np.asarray(keep, np.float32))
            loss = loss_of(backend, weights, inputs, batch, progress)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_([tokens, *layers], 1.0)
            optimiser.step()
            losses.append(loss.item())
        yield fmean(losses)
