"""The models, and the files that hold their weights."""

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
_TELLING_KEYS = {"content": "draft", "links": "heads", "noise": "lean"}
"""A weight by which each model is known. The content network has `heads` too, so it is looked for first."""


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
            if _model_name(_load(file)) != name:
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

    @property
    def roles(self) -> Weights:
        """The line-role network. Users do not tune it, so it is always the shipped one."""
        return _load(_ROLES_FILE)

    def content_for(self, page: Page) -> Weights:
        """The content network for this page: a network tuned on a few sites reads only those."""
        return self.content if is_familiar(self.content, page) else _ALL_SHIPPED.content

    def links_for(self, page: Page) -> Weights:
        """The links network for this page: a network tuned on a few sites reads only those."""
        return self.links if is_familiar(self.links, page) else _ALL_SHIPPED.links


_ALL_SHIPPED = Models()
_ROLES_FILE = _File(SHIPPED / "roles.npz")


def is_shipped(content_weights: Weights) -> bool:
    """Whether this is the content network that came with the package, and not one that a user has trained."""
    return bool(content_weights["version"] == _ALL_SHIPPED.content["version"])


@lru_cache(maxsize=12)
def _load(file: _File) -> Weights:
    return load_weights(file.path)


def _model_name(weights: Weights) -> str | None:
    return next((name for name, key in _TELLING_KEYS.items() if key in weights), None)


def load_weights(path: Path) -> Weights:
    """Reads a model's file. The result's `version` is a checksum, which tells one trained model from another."""
    try:
        with np.load(path, allow_pickle=False) as stored:
            weights: dict[str, Any] = {name: _as_served(name, stored[name]) for name in stored.files}
        feature_version = int(weights.pop("feature_version"))
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError("{path} is damaged, or is no model of newsloom's; train it again", path=path) from error
    lacks_cue_words = _model_name(weights) in {"content", "links"} and "cue_words" not in weights
    if feature_version != FEATURE_VERSION or lacks_cue_words:
        raise _outdated(path)
    if "version" in weights:
        weights["version"] = str(weights["version"])
    else:
        weights["version"] = f"{zlib.crc32(path.read_bytes()):08x}"
    return weights


def _outdated(path: Path) -> InputError:
    folder = path.parent
    if (folder / "labels").is_dir():
        return InputError(
            "{path} was trained on the features of another release; run 'newsloom rebuild {folder}'",
            path=path,
            folder=folder,
        )
    return InputError(
        "{path} was trained on the features of another release; run 'newsloom rebuild {folder} LABELS', "
        "where LABELS is the folder of labels that it was trained on",
        path=path,
        folder=folder,
    )


def save_weights(path: Path, weights: Weights) -> None:
    """Writes a model's file, with the weights at half precision. Compressing it would slow every start."""
    arrays: dict[str, Any] = {}
    checksum = 0
    for name, values in weights.items():
        if name != "version":
            arrays[name] = _floats_as(np.float16, values)
            checksum = zlib.crc32(arrays[name].tobytes(), checksum)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, allow_pickle=False, feature_version=FEATURE_VERSION, version=f"{checksum:08x}", **arrays)


def _as_served(name: str, values: NDArray[Any]) -> NDArray[Any]:
    """The noise model's features stay at half precision: a text reads a few hundred of their 180,000 rows."""
    return values if name == "features" else _floats_as(np.float32, values)


def _floats_as(kind: type[np.floating[Any]], values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(kind) if values.dtype.kind == "f" else values
