"""Selects a node for each field: the field's chooser takes one of the options that the page offers, or none."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from newsloom.extraction.fields.authors import author_options
from newsloom.extraction.fields.places import Places
from newsloom.extraction.fields.published import published_options
from newsloom.extraction.fields.ranking import Ranking
from newsloom.extraction.fields.source import source_options
from newsloom.extraction.fields.title import title_options
from newsloom.extraction.fields.values import ValueReader
from newsloom.extraction.fields.voting import Option
from newsloom.extraction.selection import FIELDS, SelectedField
from newsloom.models.choosers import Chooser, choosers
from newsloom.models.content import Reading
from newsloom.records import Evidence, Supplier

OPTIONS = {"title": title_options, "published": published_options, "authors": author_options, "source": source_options}
"""For each field, the function that lists its options."""

MIN_PRESENCE = {"title": 0.0, "published": 0.6, "authors": 0.45, "source": 0.45}
"""How likely it must be that one of the options is right. Every article has a headline. For authors and source, F1 is
highest a little below a half. For the time, 0.6 costs 0.002 of F1, and gives a quarter fewer undated pages a date."""


def select_fields(
    output: Reading, values: ValueReader, names: Iterable[str] = FIELDS, comment_lines: Collection[int] = ()
) -> dict[str, SelectedField]:
    """The nodes of the named fields, less the fields that the page seems to lack."""
    selected = {}
    for name, options in options_by_field(output, values, names, comment_lines).items():
        field = _select(name, options, values) if options else None
        if field is not None:
            selected[name] = field
    return selected


def options_by_field(
    output: Reading, values: ValueReader, names: Iterable[str], comment_lines: Collection[int] = ()
) -> dict[str, list[Option]]:
    """What the page offers for each of the named fields."""
    ranking = Ranking(output)
    places = Places(values.page, ranking, values.body_lines, comment_lines)
    return {name: OPTIONS[name](ranking, values, places) for name in names}


def choose(name: str, options: Sequence[Option], chooser: Chooser) -> tuple[Option, float] | None:
    """The likeliest option with its probability, unless the page seems to lack the field."""
    probabilities = chooser.probabilities([option.features for option in options])
    choices = list(zip(options, probabilities, strict=True))
    if sum(probabilities) <= MIN_PRESENCE[name]:
        choices = [(option, probability) for option, probability in choices if option.is_stated]
    return max(choices, key=lambda choice: choice[1], default=None)


def _select(name: str, options: Sequence[Option], values: ValueReader) -> SelectedField | None:
    chooser = choosers()[name]
    choice = choose(name, options, chooser)
    if choice is None:
        return None
    option, probability = choice
    supplier = Supplier.METADATA if values.is_metadata(option.node) else Supplier.NETWORK
    evidence = Evidence(supplier, chooser.confidence_in(option.features, probability))
    return SelectedField(option.node, evidence, option.related_nodes)
