"""The loops that choose an article's lines. They are written and compiled like those of `newsloom.page.loops`."""

from pathlib import Path

from newsloom.page.compiled import search_path

__path__ = search_path(Path(__file__).parent)
