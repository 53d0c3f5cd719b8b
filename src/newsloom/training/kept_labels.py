"""The labels that a fine-tuned model's folder carries, from which the model is rebuilt when the features change.

For `content.npz` they lie in `labels/content-model`: `tuning.json`, and a numbered folder of labelled pages for each
folder that the user gave. Users keep these, so every later release must read them.
"""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from newsloom.errors import InputError
from newsloom.evaluation.corpus import Row, read_index, write_index

_RECIPE_FILE = "tuning.json"


@dataclass(frozen=True)
class Recipe:
    """All that is needed to repeat a tuning."""

    rows: Sequence[Row]
    seed: int


def _folder_of(models: Path, model: str) -> Path:
    # Not plain "content", which a user may well have chosen for labels of their own.
    return models / "labels" / f"{model}-model"


def keep_recipe(models: Path, model: str, recipe: Recipe) -> None:
    """Copies the labels and their pages. The earlier copy, which they may come from, goes only once all is written."""
    folder = _folder_of(models, model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    fresh = Path(tempfile.mkdtemp(prefix=f".{model}-", dir=folder.parent))
    try:
        staged = fresh / "new"
        parts: list[str] = []
        for _, rows in groupby(recipe.rows, lambda row: row.path.parent):
            parts.append(str(len(parts) + 1))
            write_index(staged / parts[-1], list(rows))
        (staged / _RECIPE_FILE).write_text(json.dumps({"seed": recipe.seed, "labels": parts}) + "\n")
        if folder.exists():
            folder.rename(fresh / "old")
        staged.rename(folder)
    finally:
        shutil.rmtree(fresh)


def forget_recipe(models: Path, model: str) -> None:
    """For a model that was trained anew, which the labels of its forerunner would not rebuild. The pages stay."""
    (_folder_of(models, model) / _RECIPE_FILE).unlink(missing_ok=True)


def kept_recipe(models: Path, model: str) -> Recipe | None:
    """None if the folder carries no labels for the model."""
    path = _folder_of(models, model) / _RECIPE_FILE
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        seed = int(stored["seed"])
        indexes = [path.parent / part for part in stored["labels"]]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("{path} is damaged; run 'newsloom train' on the folders beside it", path=path) from error
    return Recipe([row for index in indexes for row in read_index(index)], seed)
