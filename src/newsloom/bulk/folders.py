"""Finds the saved pages in a folder."""

from pathlib import Path

PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml", ".mhtml", ".mht", ".webarchive")
ARCHIVE_SUFFIXES = (".warc", ".warc.gz")


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.name.lower().endswith(suffixes) and path.is_file() and not path.name.startswith("._")
        # Browsers keep a saved page's frames in a folder beside it.
        if not any(part.endswith("_files") for part in path.relative_to(folder).parts[:-1])
    ]
