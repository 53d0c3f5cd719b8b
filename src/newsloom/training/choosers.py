"""Fits the fields' choosers.

Each page is read by a network that has never seen its site, since only that shows how far to trust a network.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from newsloom.evaluation.corpus import Row
from newsloom.evaluation.metrics import METRICS, Tally
from newsloom.extraction.body.clusters import decode_body
from newsloom.extraction.fields.read import read_fields
from newsloom.extraction.fields.select import MIN_PRESENCE, options_by_field
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import Option
from newsloom.extraction.selection import FIELDS, SelectedField
from newsloom.models.choosers import Chooser, NamedNumbers, confidence_features
from newsloom.models.content import Head, read_content
from newsloom.models.network import Weights
from newsloom.page import Page
from newsloom.records import Evidence, Supplier
from newsloom.training.undated import without_own_date

# Chosen by cross-validation over sites.
_PENALTY = 1.0
# Model labels lean towards the answers of the extractor that proposed them.
_MODEL_LABEL_WEIGHT = 0.5
# The penalty draws the weights towards these, with which a chooser would just repeat the network.
_CHOICE_PRIOR = {"log_probability": 1.0, "log_absence": -1.0, "is_unrivalled": 4.0}
_CONFIDENCE_PRIOR = {"log_odds": 1.0}
# So low that the padding of a page with few options takes no part in a softmax.
_MASKED_LOGIT = -1e4


@dataclass(frozen=True)
class Example:
    """One field of one page: its options, and how each of them scores against the label."""

    field: str
    row: Row
    options: list[Option]
    tallies: list[Tally]
    """One for each option, and a last one for leaving the field empty."""
    is_undated: bool
    is_model_labelled: bool
    """Whether the label is from `labels/fields.jsonl`, and not from the corpus."""


def examples_of(row: Row, network: Weights, own_fields: Collection[str]) -> Iterator[Example]:
    """The labelled fields of a page and, if it is dated, its time of publication once that is removed.

    `own_fields` are those that the corpus itself labels.
    """
    page = Page.parse(row.html(), row.url)
    labels = {field: row.labels[field] for field in FIELDS if field in row.labels}
    for field, options, tallies in _scored_options(page, labels, network):
        yield Example(field, row, options, tallies, is_undated=False, is_model_labelled=field not in own_fields)
    if labels.get("published"):
        for field, options, tallies in _scored_options(without_own_date(row), {"published": None}, network):
            yield Example(field, row, options, tallies, is_undated=True, is_model_labelled=field not in own_fields)


def _scored_options(
    page: Page, labels: dict[str, object], network: Weights
) -> Iterator[tuple[str, list[Option], list[Tally]]]:
    output = read_content(network, page)
    body_lines = decode_body(page, output.probabilities[Head.BODY]).lines
    values = ValueReader.for_body(page, body_lines, fetched_at=None)
    for field, options in options_by_field(output, values, labels).items():
        found = []
        for option in options:
            selected = SelectedField(option.node, Evidence(Supplier.NETWORK, 1), option.related_nodes)
            found.append(getattr(read_fields({field: selected}, values), field))
        tallies = [METRICS[field].compare(labels, {field: value}) for value in [*found, None]]
        yield field, options, tallies


def is_exact(tally: Tally) -> bool:
    """Whether a value is just what the label has."""
    return tally.right == tally.wanted == tally.given


def fit(examples: Sequence[Example]) -> Chooser:
    """The chooser for the examples' one field."""
    examples = [example for example in examples if example.options]
    options = [[option.features for option in example.options] for example in examples]
    choice = fitted_weights(
        options, list(map(_best_options, examples)), list(map(_choice_weight, examples)), _CHOICE_PRIOR
    )

    # Confidence is fitted to the option that is chosen. Model labels agree with it too often to be counted.
    chooser = Chooser(choice, confidence={})
    chosen, outcomes = [], []
    for example, offered in zip(examples, options, strict=True):
        probabilities = chooser.probabilities(offered)
        best = int(np.argmax(probabilities))
        chosen.append([confidence_features(offered[best], probabilities[best])])
        outcomes.append([is_exact(example.tallies[best])])
    confidence = fitted_weights(
        chosen, outcomes, [float(not each.is_model_labelled) for each in examples], _CONFIDENCE_PRIOR
    )
    return Chooser(choice, confidence)


def _best_options(example: Example) -> list[bool]:
    """The options that come nearest to the label, if any has a part of it."""
    scores = [tally.right / (tally.wanted + tally.given) for tally in example.tallies[:-1]]
    return [0 < score == max(scores) for score in scores]


def _choice_weight(example: Example) -> float:
    """A field that is never left empty learns nothing of choosing from a page with no right option."""
    if not MIN_PRESENCE[example.field] and not any(_best_options(example)):
        return 0.0
    return _MODEL_LABEL_WEIGHT if example.is_model_labelled else 1.0


def fitted_weights(
    pages: Sequence[Sequence[NamedNumbers]],
    are_right: Sequence[Sequence[bool]],
    weights: Sequence[float],
    priors: NamedNumbers,
) -> NamedNumbers:
    """Multinomial logistic regression over each page's options and, at a logit of 0, none of them."""
    names = sorted({name for options in pages for features in options for name in features})
    shape = (len(pages), max(map(len, pages)) + 1)
    table = np.zeros((*shape, len(names)))
    offered = np.full(shape, _MASKED_LOGIT)
    wanted = np.full(shape, _MASKED_LOGIT)
    offered[:, -1] = 0
    for page, (options, right) in enumerate(zip(pages, are_right, strict=True)):
        table[page, : len(options)] = [[features.get(name, 0) for name in names] for features in options]
        offered[page, : len(options)] = 0
        wanted[page, np.flatnonzero(right) if any(right) else -1] = 0

    prior = torch.tensor([priors.get(name, 0.0) for name in names], dtype=torch.float64)
    coefficients = prior.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([coefficients], max_iter=200, line_search_fn="strong_wolfe")
    inputs, offered_mask, wanted_mask, page_weights = map(torch.tensor, (table, offered, wanted, np.array(weights)))

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = inputs @ coefficients
        losses = (logits + offered_mask).logsumexp(1) - (logits + wanted_mask).logsumexp(1)
        total: torch.Tensor = losses @ page_weights + _PENALTY * (coefficients - prior).square().sum()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return {name: round(weight, 3) for name, weight in zip(names, coefficients.tolist(), strict=True)}
