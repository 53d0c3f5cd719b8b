"""Finds the saved pages and the archives among a user's files."""

import re
import zlib
from pathlib import Path

PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml", ".mhtml", ".mht", ".webarchive")
ARCHIVE_SUFFIXES = (".warc", ".warc.gz", ".arc", ".arc.gz")

GZIP_MAGIC = b"\x1f\x8b\x08"
WARC_RECORD = re.compile(rb"WARC/1\.[01]\r\n(?=[\w-]+: )")
ARC_MAGIC = b"filedesc://"

# Enough for a gzip header with a file name, and for the first line behind it.
SNIFF_BYTES = 4096


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files with one of the suffixes, at any depth, in the order of their names."""
    found = []
    for path in sorted(folder.rglob("*")):
        is_macos_metadata = path.name.startswith("._")
        # Browsers keep a saved page's frames in a folder beside it.
        is_frame = any(part.endswith("_files") for part in path.relative_to(folder).parts[:-1])
        if path.name.lower().endswith(suffixes) and path.is_file() and not is_macos_metadata and not is_frame:
            found.append(path)
    return found


def is_archive(path: Path) -> bool:
    """Whether the file is a WARC or an ARC file, by its first bytes or its name."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        opening = unzip_opening(file.read(SNIFF_BYTES))
    begins_as_archive = bool(WARC_RECORD.match(opening)) or opening.startswith(ARC_MAGIC)
    return begins_as_archive or path.name.lower().endswith(ARCHIVE_SUFFIXES)


def unzip_opening(data: bytes) -> bytes:
    """The first bytes of data that may be gzipped. Damaged gzip gives none."""
    if not data.startswith(GZIP_MAGIC):
        return data
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, SNIFF_BYTES)
    except zlib.error:
        return b""
