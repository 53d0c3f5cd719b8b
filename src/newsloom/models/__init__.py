"""The three models, and the files that hold their weights."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.errors import InputError
from newsloom.models.network import Weights
from newsloom.page.features import FEATURE_VERSION

SHIPPED = Path(__file__).parent / "weights"
_VERSION_KEY = "feature_version"


@dataclass(frozen=True)
class Models:
    """Each model is read from its file when it is first used."""

    content_file: Path = SHIPPED / "content.npz"
    links_file: Path = SHIPPED / "links.npz"
    noise_file: Path = SHIPPED / "noise.npz"

    @classmethod
    def found_in(cls, folder: Path) -> Models:
        """The folder's models, and the shipped ones for those that it lacks."""
        files = {
            f"{name}_file": file for name in ("content", "links", "noise") if (file := folder / f"{name}.npz").exists()
        }
        if not files:
            raise InputError(f"{folder} holds no content.npz, links.npz or noise.npz")
        return cls(**files)

    @property
    def content(self) -> Weights:
        return load_weights(self.content_file)

    @property
    def links(self) -> Weights:
        return load_weights(self.links_file)

    @property
    def noise(self) -> Weights:
        return load_weights(self.noise_file)


@cache
def load_weights(path: Path) -> Weights:
    with np.load(path, allow_pickle=False) as stored:
        if stored[_VERSION_KEY] != FEATURE_VERSION:
            raise InputError(f"{path} was trained on other features than this release's; train it again")
        return {name: _floats_as(np.float32, stored[name]) for name in stored.files if name != _VERSION_KEY}


def save_weights(path: Path, weights: Weights) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays: Weights = {name: _floats_as(np.float16, values) for name, values in weights.items()}
    np.savez_compressed(path, allow_pickle=False, **arrays, **{_VERSION_KEY: np.array(FEATURE_VERSION)})
    load_weights.cache_clear()


def _floats_as(kind: type[np.floating[Any]], values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(kind) if values.dtype.kind == "f" else values
