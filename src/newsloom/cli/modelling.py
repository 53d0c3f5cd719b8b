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

from newsloom.cli.lines import tell
from newsloom.cli.terminal import AsJson, Db, ModelFolder, Site, site_named, write_json, write_listing, write_table
from newsloom.defaults import DB
from newsloom.errors import InputError, MissingExtraError
from newsloom.messages import Message

if TYPE_CHECKING:
    from newsloom.evaluation.corpus import Row
    from newsloom.models.network import Weights
    from newsloom.training.kept_labels import Recipe

DEFAULT_SEED = 0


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
    """Measure the models' accuracy on labelled pages.

    With --json it writes one object, which has f1, precision, recall and pages for each metric.
    """
    from newsloom import evaluation
    from newsloom.evaluation.corpus import read_index
    from newsloom.models import Models

    rows = read_index(index)
    chosen = Models.found_in(models)
    if worst:
        return write_listing(evaluation.worst_pages(rows, chosen, worst), as_json=as_json)
    scores = evaluation.evaluate(rows, chosen)
    if as_json:
        return write_json({name: asdict(score) for name, score in scores.items()})
    lines = ([name, f"{s.f1:.3f}", f"{s.precision:.3f}", f"{s.recall:.3f}", s.pages] for name, s in scores.items())
    return write_table(["metric", "F1", "precision", "recall", "pages"], lines)


def train(
    model: Annotated[Model, typer.Argument(metavar="links|content|noise", help="The model to train.")],
    labels: Annotated[
        list[Path] | None,
        typer.Argument(metavar="LABELS", help="Folders of labels, or their index files.  [default: labels]"),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The folder to which the model is written.")] = Path(
        "models"
    ),
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, help="The same seed and labels give the same weights.")
    ] = DEFAULT_SEED,
    corpus: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Train anew on the corpus in this folder, instead of fine-tuning."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="For noise: tune this Hugging Face model or folder too, to judge doubtful pages."
        ),
    ] = None,
) -> None:
    """Fine-tune a shipped model on your labels.

    See docs/teaching.md. To train a model anew, see docs/models.md.
    """
    if encoder and not (model is Model.NOISE and corpus):
        raise InputError("--encoder goes only with noise and --corpus")
    if corpus and labels:
        raise InputError("give labels or --corpus, not both")
    _prepare_training(needs_encoder=bool(encoder))
    from newsloom.training.kept_labels import Recipe, forget_recipe

    out.mkdir(parents=True, exist_ok=True)
    if corpus is None:
        _tune(model, Recipe(_usable_rows(model, labels or [Path("labels")]), seed), out)
        return
    if encoder:
        weights = import_module("newsloom.training.encoder").train(corpus, seed, encoder, out)
    else:
        weights = import_module(f"newsloom.training.{model}").train(corpus, seed)
    _save(model, weights, out)
    forget_recipe(out, model)


def rebuild(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder that 'newsloom train' wrote.")],
    labels: Annotated[
        list[Path] | None, typer.Argument(metavar="LABELS", help="The labels, if the folder does not carry them.")
    ] = None,
) -> None:
    """Fine-tune your models again after an upgrade.

    A release with new features refuses models that were tuned on the old ones. This tunes each model in the folder
    again, from the same labels.
    """
    models = [model for model in Model if (folder / f"{model}.npz").is_file()]
    if not models:
        raise InputError(
            "{folder} holds no content.npz, links.npz or noise.npz; 'newsloom train' writes them", folder=folder
        )
    _prepare_training()
    # All labels are checked before the first model takes its minutes.
    recipes = {model: _recipe_for(model, folder, labels) for model in models}
    for model, recipe in recipes.items():
        tell(f"rebuilding the {model} model from {len(recipe.rows)} labelled pages")
        _tune(model, recipe, folder)


def _prepare_training(needs_encoder: bool = False) -> None:
    if find_spec("torch") is None or (needs_encoder and find_spec("transformers") is None):
        raise MissingExtraError.for_extra("train", Message("this trains a model"))
    logging.basicConfig(format="%(message)s")
    logging.getLogger("newsloom").setLevel(logging.INFO)


def _recipe_for(model: Model, folder: Path, labels: list[Path] | None) -> Recipe:
    from newsloom.training.kept_labels import Recipe, kept_recipe

    if recipe := kept_recipe(folder, model):
        if labels:
            tell(f"the {model} model has its own labels, which are used; 'newsloom train' tunes on others")
        return recipe
    if not labels:
        raise InputError(
            "{folder} carries no labels for its {model} model; name them: newsloom rebuild {folder} LABELS",
            folder=folder,
            model=model,
        )
    return Recipe(_usable_rows(model, labels), DEFAULT_SEED)


def _usable_rows(model: Model, labels: list[Path]) -> list[Row]:
    from newsloom.evaluation.corpus import read_index
    from newsloom.training.tuning import usable_rows

    return usable_rows(model.value, [row for index in labels for row in read_index(index)])


def _tune(model: Model, recipe: Recipe, out: Path) -> None:
    from newsloom.training.kept_labels import keep_recipe
    from newsloom.training.tuning import MIN_TEST_PAGES, tune

    tuned = tune(model.value, recipe.rows, recipe.seed)
    lines = []
    for name, old in tuned.old.items():
        if new := tuned.new.get(name):
            figures = (old.precision, new.precision, old.recall, new.recall)
            lines.append([name, *(f"{figure:.3f}" for figure in figures), new.pages])
    write_table(["field", "old precision", "new precision", "old recall", "new recall", "pages"], lines)
    pages = len(tuned.split.test)
    if pages < MIN_TEST_PAGES:
        tell(f"{pages} test pages are too few to tell whether the new model is better; that takes {MIN_TEST_PAGES}")
    if "sites" in tuned.weights:
        tell(f"the new model reads only pages of {', '.join(tuned.weights['sites'])}; the shipped one reads all others")
    keep_recipe(out, model, recipe)
    _save(model, tuned.weights, out)


def _save(model: Model, weights: Weights, out: Path) -> None:
    """A worker may be reading the folder, so the file is replaced in one step."""
    from newsloom.models import save_weights

    path = out / f"{model}.npz"
    fresh = out / f".{model}.npz"
    save_weights(fresh, weights)
    fresh.replace(path)
    tell(f"wrote {path}; use it with --models {out}")


def reread(
    db: Db = DB,
    site: Site = None,
    models: ModelFolder = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
) -> None:
    """Read the stored stories again, from their saved HTML.

    It uses the current models and templates, and writes each change with its old and its new value.
    """
    from newsloom.maintenance import reread as rereading
    from newsloom.models import Models
    from newsloom.store import Store

    chosen = Models.found_in(models)
    total = changed = 0
    fields: Counter[str] = Counter()
    with Store(db) as store:
        for each in rereading.reread(store, site and site_named(site), chosen, apply=not dry_run):
            total += 1
            fields.update(each.changes.keys())
            if each.changes:
                changed += 1
                write_json(each)
    which = "".join(f", {name} {count}" for name, count in fields.most_common())
    tell(f"{changed} of {total} stories {'would change' if dry_run else 'changed'}{which}")
