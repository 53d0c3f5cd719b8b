"""The three models, and the files that hold their weights."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from newsloom.errors import InputError
from newsloom.models.familiar import is_familiar
from newsloom.models.network import Weights
from newsloom.page import Page
from newsloom.page.features import FEATURE_VERSION

SHIPPED = Path(__file__).parent / "weights"
NAMES = ("content", "links", "noise")
_VERSION_KEY = "feature_version"
_TELLING_KEYS = {"content": "draft", "links": "heads", "noise": "lean"}


@dataclass(frozen=True)
class _File:
    path: Path
    changed_ns: int = 0
    """So that a file which was trained again is read again."""


@dataclass(frozen=True)
class Models:
    """Each model is read from its file when it is first used."""

    content_file: _File = _File(SHIPPED / "content.npz")
    links_file: _File = _File(SHIPPED / "links.npz")
    noise_file: _File = _File(SHIPPED / "noise.npz")

    @classmethod
    def found_in(cls, folder: str | PathLike[str] | None) -> Models:
        """The folder's models, and the shipped ones for those that it lacks. A bad file is refused at once."""
        if folder is None:
            return _ALL_SHIPPED
        paths = {name: Path(folder, f"{name}.npz").expanduser().absolute() for name in NAMES}
        files = {name: _File(path, path.stat().st_mtime_ns) for name, path in paths.items() if path.is_file()}
        if not files:
            raise InputError(
                "{folder} holds no content.npz, links.npz or noise.npz; 'newsloom train' writes them", folder=folder
            )
        for name, file in files.items():
            if _TELLING_KEYS[name] not in (weights := _load(file)) or (name == "links" and "draft" in weights):
                raise InputError("{path} is not a {name} model", path=file.path, name=name)
        return cls(**{f"{name}_file": file for name, file in files.items()})

    @property
    def content(self) -> Weights:
        return _load(self.content_file)

    @property
    def links(self) -> Weights:
        return _load(self.links_file)

    @property
    def noise(self) -> Weights:
        return _load(self.noise_file)

    def content_for(self, page: Page) -> Weights:
        return self.content if is_familiar(self.content, page) else _ALL_SHIPPED.content

    def links_for(self, page: Page) -> Weights:
        return self.links if is_familiar(self.links, page) else _ALL_SHIPPED.links


_ALL_SHIPPED = Models()


@lru_cache(maxsize=12)
def _load(file: _File) -> Weights:
    return load_weights(file.path)


def load_weights(path: Path) -> Weights:
    """Its `version` is a checksum of the file."""
    try:
        with np.load(path, allow_pickle=False) as stored:
            features = int(stored[_VERSION_KEY])
            weights = {name: _floats_as(np.float32, stored[name]) for name in stored.files if name != _VERSION_KEY}
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError("{path} is damaged, or is no model of newsloom's; train it again", path=path) from error
    if features != FEATURE_VERSION:
        told = f"{path} has feature version {features}, and this release has {FEATURE_VERSION}"
        raise InputError("{told}; run 'newsloom train {stem}' on your labels again", told=told, stem=path.stem)
    return {**weights, "version": f"{zlib.crc32(path.read_bytes()):08x}"}


def save_weights(path: Path, weights: Weights) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays: Weights = {name: _floats_as(np.float16, values) for name, values in weights.items() if name != "version"}
    np.savez_compressed(path, allow_pickle=False, **arrays, **{_VERSION_KEY: np.array(FEATURE_VERSION)})


def _floats_as(kind: type[np.floating[Any]], values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(kind) if values.dtype.kind == "f" else values
