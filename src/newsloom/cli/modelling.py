"""The commands that measure, train and apply the models."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.terminal import (
    AsJson,
    Db,
    ModelFolder,
    Site,
    site_named,
    tell,
    write_json,
    write_listing,
    write_table,
)
from newsloom.defaults import DB
from newsloom.errors import InputError, MissingExtraError
from newsloom.messages import Message

if TYPE_CHECKING:
    from newsloom.models.network import Weights


class Model(StrEnum):
    LINKS = "links"
    CONTENT = "content"
    NOISE = "noise"


def evaluate(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="An index.jsonl of labelled pages, or its folder.")],
    models: ModelFolder = None,
    worst: Annotated[int, typer.Option(metavar="N", min=0, help="List the N worst pages instead.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Measure accuracy on labelled pages."""
    from newsloom import evaluation
    from newsloom.evaluation.corpus import read_index
    from newsloom.models import Models

    rows, chosen = read_index(index), Models.found_in(models)
    if worst:
        return write_listing(evaluation.worst_pages(rows, chosen, worst), as_json=as_json)
    scores = evaluation.evaluate(rows, chosen)
    if as_json:
        return write_json({name: asdict(score) for name, score in scores.items()})
    lines = ([name, f"{s.f1:.3f}", f"{s.precision:.3f}", f"{s.recall:.3f}", s.pages] for name, s in scores.items())
    return write_table(["metric", "F1", "precision", "recall", "pages"], lines)


def train(
    model: Annotated[Model, typer.Argument(help="The model to train.")],
    labels: Annotated[
        list[Path] | None, typer.Argument(metavar="[LABELS]", help="Folders or indexes.  [default: labels]")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the weights are written.")] = Path("models"),
    seed: Annotated[int, typer.Option(min=0, help="The same seed and labels give the same weights.")] = 0,
    corpus: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Train anew on <set>/<split>/index.jsonl.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For noise: tune this Hugging Face model or folder too, and distil from it."),
    ] = None,
) -> None:
    """Fine-tune a shipped model on your labels, or train one anew on a corpus."""
    if (encoder and not (model is Model.NOISE and corpus)) or (corpus and labels):
        raise InputError(
            "--encoder goes only with noise and --corpus" if encoder else "give labels or --corpus, not both"
        )
    if find_spec("torch") is None or (encoder and find_spec("transformers") is None):
        raise MissingExtraError.for_extra("train", Message("this trains a model"))
    from newsloom.models import save_weights

    logging.basicConfig(format="%(message)s")
    logging.getLogger("newsloom").setLevel(logging.INFO)
    out.mkdir(parents=True, exist_ok=True)
    if corpus is None:
        weights = _tune(model, labels or [Path("labels")], seed)
    elif encoder:
        weights = import_module("newsloom.training.encoder").train(corpus, seed, encoder)
    else:
        weights = import_module(f"newsloom.training.{model}").train(corpus, seed)
    save_weights(path := out / f"{model}.npz", weights)
    tell(f"wrote {path}; use it with --models {out}")


def _tune(model: Model, labels: list[Path], seed: int) -> Weights:
    from newsloom.evaluation.corpus import read_index
    from newsloom.training.tuning import ENOUGH_TO_TELL, tune

    tuned = tune(model.value, [row for index in labels for row in read_index(index)], seed)
    pairs = {name: (old, tuned.new[name]) for name, old in tuned.old.items() if name in tuned.new}
    lines = (
        [name, f"{old.precision:.3f}", f"{new.precision:.3f}", f"{old.recall:.3f}", f"{new.recall:.3f}", new.pages]
        for name, (old, new) in pairs.items()
    )
    write_table(["field", "old precision", "new precision", "old recall", "new recall", "pages"], lines)
    if (pages := len(tuned.split.test)) < ENOUGH_TO_TELL:
        tell(f"{pages} test pages are too few to tell whether the new model is better; that takes {ENOUGH_TO_TELL}")
    if "sites" in tuned.weights:
        tell(f"the new model reads only pages of {', '.join(tuned.weights['sites'])}; the shipped one reads all others")
    return tuned.weights


def reread(
    db: Db = DB,
    site: Site = None,
    models: ModelFolder = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only report what would change.")] = False,
) -> None:
    """Read the stored pages again with the current models and templates, and write what changed."""
    from newsloom.maintenance import reread as rereading
    from newsloom.models import Models
    from newsloom.store import Store

    chosen, stories, fields = Models.found_in(models), Counter[bool](), Counter[str]()
    with Store(db) as store:
        for each in rereading.reread(store, site and site_named(site), chosen, apply=not dry_run):
            stories[bool(each.changes)] += 1
            fields.update(each.changes.keys())
            if each.changes:
                write_json(each)
    which = "".join(f", {name} {count}" for name, count in fields.most_common())
    tell(f"{stories[True]} of {stories.total()} stories {'would change' if dry_run else 'changed'}{which}")
