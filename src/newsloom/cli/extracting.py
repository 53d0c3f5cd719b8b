"""`newsloom extract`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.terminal import Delay, PictureFolder, Pictures, complain, write_json, write_text
from newsloom.defaults import DELAY_SECONDS, PICTURE_FOLDER
from newsloom.errors import FetchError, InputError, MissingExtraError

if TYPE_CHECKING:
    from newsloom.crawl.session import Session
    from newsloom.records import Article

_PAGE_SUFFIXES = {".html", ".htm", ".shtml", ".xhtml"}


class Format(StrEnum):
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    TEXT = "text"
    HTML = "html"


def extract(
    inputs: Annotated[list[str], typer.Argument(metavar="URL|FILE|FOLDER|-", help="The pages; - is standard input.")],
    format: Annotated[Format | None, typer.Option(help="[default: jsonl when piped, else markdown]")] = None,
    url: Annotated[str | None, typer.Option(metavar="URL", help="The address of a saved page.")] = None,
    template: Annotated[Path | None, typer.Option(metavar="FILE", help="Read with this template.")] = None,
    delay: Delay = DELAY_SECONDS,
    pictures: Pictures = False,
    picture_folder: PictureFolder = Path(PICTURE_FOLDER),
) -> None:
    """Read pages and write a record for each, whatever its kind."""
    format = format or (Format.MARKDOWN if sys.stdout.isatty() else Format.JSONL)
    failed = False
    with ExitStack() as stack:
        reader = _PageReader(stack, url, template, delay, picture_folder if pictures else None)
        for given in inputs:
            # A bad page among a folder's good ones is reported, like a dead link in a crawl, and is no failure.
            written = [_write(reader, name, format) for name in _pages_in(given)]
            if not written:
                complain(f"{given}: the folder has no HTML files")
            failed |= not any(written)
    raise typer.Exit(int(failed))


def _pages_in(given: str) -> Iterator[str]:
    if given == "-" or "://" in given or not Path(given).is_dir():
        yield given
        return
    for path in sorted(Path(given).rglob("*")):
        # Browsers keep a saved page's frames in a folder beside it.
        is_part = any(part.endswith("_files") for part in path.relative_to(given).parts[:-1])
        if path.suffix.lower() in _PAGE_SUFFIXES and path.is_file() and not is_part and not path.name.startswith("._"):
            yield str(path)


def _write(reader: _PageReader, name: str, format: Format) -> bool:
    try:
        article = reader.read(name)
    except (InputError, FetchError, MissingExtraError, OSError) as error:
        complain(f"{'standard input' if name == '-' else name}: {getattr(error, 'strerror', None) or error}")
        return False
    match format:
        case Format.JSONL:
            write_json(article.to_dict())
        case Format.MARKDOWN:
            write_text(f"{article.to_markdown()}\n")
        case Format.TEXT:
            write_text("\n\n".join(filter(None, [article.title, article.body])) + "\n")
        case Format.HTML:
            write_text(f"<article>\n{article.to_html()}\n</article>")
    return True


class _PageReader:
    """Starts the HTTP client only if some input needs it."""

    def __init__(
        self, stack: ExitStack, url: str | None, template: Path | None, delay_seconds: float, pictures: Path | None
    ) -> None:
        from newsloom.templates import Template

        self._template = Template.load(template) if template else None
        self._stack, self._url, self._delay_seconds, self._pictures = stack, url, delay_seconds, pictures
        self._session: Session | None = None

    def read(self, name: str) -> Article:
        from newsloom.extraction import extract
        from newsloom.page.document import MAX_PAGE_BYTES

        if _is_address(name):
            return self._online().story_at(name, self._template)
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            article = extract(file.read(MAX_PAGE_BYTES + 1), self._url, template=self._template)
        return self._online().with_pictures(article, None if name == "-" else Path(name)) if self._pictures else article

    def _online(self) -> Session:
        from newsloom.crawl.session import Session

        self._session = self._session or self._stack.enter_context(Session(self._delay_seconds, self._pictures))
        return self._session


def _is_address(name: str) -> bool:
    """Without a scheme, only what cannot be a mistyped file's name: www.example.org or example.org/story."""
    host, slash, _ = name.strip().partition("/")
    is_host = host.lower().startswith("www.") or bool(slash and "." in host.strip(".") and not Path(host).exists())
    return "://" in name or (is_host and not Path(name).exists())
