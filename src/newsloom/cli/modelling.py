"""The commands that measure and train the models."""

from __future__ import annotations

import logging
from dataclasses import asdict
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from newsloom.cli.terminal import AsJson, tell, write_json, write_table
from newsloom.errors import InputError, MissingExtraError


class Model(StrEnum):
    LINKS = "links"
    CONTENT = "content"
    NOISE = "noise"


def evaluate(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="An index.jsonl of labelled pages.")],
    models: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Use the models in this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure accuracy on labelled pages."""
    from newsloom import evaluation
    from newsloom.evaluation.corpus import read_index
    from newsloom.models import Models

    scores = evaluation.evaluate(read_index(index), Models.found_in(models) if models else Models())
    if as_json:
        write_json({name: asdict(score) for name, score in scores.items()})
    else:
        rows = ([name, f"{s.f1:.3f}", f"{s.precision:.3f}", f"{s.recall:.3f}", s.pages] for name, s in scores.items())
        write_table(["metric", "F1", "precision", "recall", "pages"], rows)


def train(
    model: Annotated[Model, typer.Argument(help="The model to train.")],
    corpus: Annotated[Path, typer.Option(metavar="FOLDER", help="Holds <set>/<split>/index.jsonl.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the weights are written.")] = Path("models"),
    seed: Annotated[int, typer.Option(help="The same seed and corpus give the same weights.")] = 0,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For noise: tune this Hugging Face model or folder too, and distil from it."),
    ] = None,
) -> None:
    """Train a model anew from labelled pages."""
    if encoder and model is not Model.NOISE:
        raise InputError("--encoder goes only with the noise model")
    if find_spec("torch") is None or (encoder and find_spec("transformers") is None):
        raise MissingExtraError("this trains a model", "train")
    from newsloom.models import save_weights

    logging.basicConfig(format="%(message)s")
    logging.getLogger("newsloom").setLevel(logging.INFO)
    out.mkdir(parents=True, exist_ok=True)
    if encoder:
        weights = import_module("newsloom.training.encoder").train(corpus, seed, encoder)
    else:
        weights = import_module(f"newsloom.training.{model}").train(corpus, seed)
    save_weights(path := out / f"{model}.npz", weights)
    tell(f"wrote {path}")
