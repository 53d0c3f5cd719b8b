"""Finds the compiled form of the modules in the `loops` packages.

The build puts each extension in a folder named after the checksum of its source, as in `loops/_built/walk_1a2b3c4d`.
An edited module therefore has no such folder, and runs from its source until it is built again.

`setup.py` runs this file by itself, so it imports only the standard library.
"""

import os
import zlib
from importlib import import_module
from importlib.machinery import ExtensionFileLoader
from pathlib import Path

LOOP_PACKAGES = ("newsloom.page.loops", "newsloom.models.loops", "newsloom.extraction.loops")


def loop_sources(folder: Path) -> list[Path]:
    """The modules of a `loops` package."""
    return sorted(source for source in folder.glob("*.py") if source.stem != "__init__")


def build_folder(source: Path) -> Path:
    """Where the extension built from this very source belongs."""
    checksum = zlib.crc32(source.read_bytes())
    return source.parent / "_built" / f"{source.stem}_{checksum:08x}"


def search_path(folder: Path) -> list[str]:
    """The `__path__` of a `loops` package: its up-to-date extensions, and then its sources."""
    if os.environ.get("NEWSLOOM_UNCOMPILED") == "1":
        return [str(folder)]
    built = [build_folder(source) for source in loop_sources(folder)]
    return [str(path) for path in [*built, folder] if path.is_dir()]


def is_compiled() -> bool:
    """Whether every loop runs as compiled code. Uncompiled loops give the same records, more slowly."""
    for package in LOOP_PACKAGES:
        folder = Path(import_module(package).__path__[-1])
        for source in loop_sources(folder):
            module = import_module(f"{package}.{source.stem}")
            if not isinstance(module.__loader__, ExtensionFileLoader):
                return False
    return True
