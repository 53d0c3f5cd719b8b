"""`newsloom extract`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.bulk.folders import ARCHIVE_SUFFIXES, PAGE_SUFFIXES, files_in, is_archive
from newsloom.bulk.misplaced_lists import refuse_url_list
from newsloom.cli.formats import Format, default_format, emit, read_and_format, written
from newsloom.cli.lines import complain
from newsloom.cli.terminal import Cookies, Delay, Headers, ModelFolder, PictureFolder, Pictures, stop_on_sigterm
from newsloom.defaults import DELAY_SECONDS, PICTURE_FOLDER
from newsloom.errors import FetchError, InputError, MissingExtraError

if TYPE_CHECKING:
    from newsloom.bulk.captures import Capture, Damage
    from newsloom.bulk.pool import Pool
    from newsloom.bulk.progress import Progress
    from newsloom.reader.session import Session
    from newsloom.records import Article
    from newsloom.templates.schema import Template


def extract(
    inputs: Annotated[
        list[str], typer.Argument(metavar="URL|FILE|FOLDER|WARC|-", help="The pages to read; - is standard input.")
    ],
    format: Annotated[
        Format | None, typer.Option(help="How the stories are written.  [default: jsonl when piped, else markdown]")
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The URL of a saved page, against which its pictures and links are resolved."),
    ] = None,
    template: Annotated[Path | None, typer.Option(metavar="FILE", help="Read the pages with this template.")] = None,
    jobs: Annotated[int, typer.Option(metavar="N", min=0, help="Read files on N cores; 0 uses all of them.")] = 1,
    resume: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Note in this file how far each WARC file is written, and go on from there next time."
        ),
    ] = None,
    # Not named `db`, since the setting of that name must not turn the output away.
    into: Annotated[
        str | None,
        typer.Option(
            "--db",
            metavar="FILE|URL",
            help="Store the stories of WARC files instead of writing them. The db setting does not apply.",
        ),
    ] = None,
    queue: Annotated[bool, typer.Option("--queue", help="With --db, leave the files to the workers.")] = False,
    delay: Delay = DELAY_SECONDS,
    models: ModelFolder = None,
    header: Headers = None,
    cookie: Cookies = None,
    pictures: Pictures = False,
    picture_folder: PictureFolder = Path(PICTURE_FOLDER),
) -> None:
    """Read pages, and write a record for each.

    Every page gives a record, whose kind says whether it is news. A URL is fetched, rendered if it needs that, and
    merged with its further pages. A folder is searched for WARC files and for pages as browsers save them: .html, .htm,
    .shtml, .xhtml, .mhtml, .mht and .webarchive. With --pictures, a saved page's pictures are first looked for beside
    it, in NAME_files/ and in NAME/.

    A bad page is reported and skipped. The command exits with 1 if one of its arguments gave no record. For WARC files,
    see docs/archives.md.
    """
    from newsloom.bulk.pool import Pool
    from newsloom.bulk.progress import Progress
    from newsloom.models import Models

    stop_on_sigterm()
    Models.found_in(models)
    loaded = _load_template(template) if template else None
    if into or queue:
        from newsloom.cli.archiving import store_archives

        names = [name for given in inputs for name in _pages_in(given)]
        raise typer.Exit(store_archives(names, into, jobs, loaded, models, queue=queue))

    def connect() -> Session:
        from newsloom.fetch.headers import typed_headers
        from newsloom.reader.session import Session

        headers = typed_headers(header or (), cookie or ())
        return stack.enter_context(Session(delay, picture_folder if pictures else None, headers, models))

    format = format or default_format()
    with ExitStack() as stack:
        progress = stack.enter_context(Progress(resume))
        pool = stack.enter_context(Pool(jobs))
        writer = _Writer(format, url, loaded, models, pool, progress, cache(connect), pictures)
        if not _write_inputs(writer, inputs):
            raise typer.Exit(1)


def _write_inputs(writer: _Writer, inputs: list[str]) -> bool:
    """Says whether each input gave a record."""
    outcomes: list[bool] = []
    for is_page, group in groupby(inputs, writer.is_saved_page):
        if is_page:
            outcomes += writer.write(list(group))
            continue
        for given in group:
            names = _pages_in(given)
            if not names:
                complain(f"{given}: the folder has no HTML or WARC files")
            # A bad page among a folder's good ones is reported, like a dead link in a crawl, and is no failure.
            written_pages = list(writer.write(names))
            outcomes.append(any(written_pages))
    return all(outcomes)


def _load_template(path: Path) -> Template:
    from newsloom.templates.schema import Template

    return Template.load(path)


def _pages_in(given: str) -> list[str]:
    if given == "-" or "://" in given or not Path(given).is_dir():
        return [given]
    return list(map(str, files_in(Path(given), PAGE_SUFFIXES + ARCHIVE_SUFFIXES)))


@dataclass(frozen=True)
class _Writer:
    format: Format
    url: str | None
    template: Template | None
    models: Path | None
    pool: Pool
    progress: Progress
    connect: Callable[[], Session]
    """Starts the HTTP client, which most inputs never need."""
    fetches_images: bool

    def is_saved_page(self, name: str) -> bool:
        """Whether it is a file that needs nothing but reading, which the pool can do."""
        if self.fetches_images or name == "-" or _is_url(name):
            return False
        return not Path(name).is_dir() and not is_archive(Path(name))

    def write(self, names: list[str]) -> Iterator[bool]:
        """Says of each whether it gave a record."""
        for is_page, group in groupby(names, self.is_saved_page):
            if is_page:
                yield from map(emit, self.pool.map(self._reader, map(Path, group)))
                continue
            for name in group:
                is_file = name != "-" and "://" not in name
                if is_file and is_archive(Path(name)):
                    yield self._write_archive(Path(name))
                else:
                    yield self._write_page(name)

    @property
    def _reader(self) -> Callable[[Capture | Damage | Path], bytes | str]:
        return partial(read_and_format, format=self.format, url=self.url, template=self.template, models=self.models)

    def _write_archive(self, path: Path) -> bool:
        from newsloom.bulk.warc import captures_in, fingerprint_of

        if self.fetches_images:
            raise InputError("--pictures does not go with WARC files")
        fingerprint = fingerprint_of(path)
        done = self.progress.of(fingerprint)
        outcomes = {True} if done else set()
        for result in self.pool.map(self._reader, islice(captures_in(path), done, None)):
            outcomes.add(emit(result if isinstance(result, bytes) else f"{path}: {result}"))
            self.progress.advance(fingerprint)
        return outcomes != {False}

    def _write_page(self, name: str) -> bool:
        try:
            return emit(written(self._read(name), self.format))
        except (InputError, FetchError, MissingExtraError, OSError) as error:
            shown = "standard input" if name == "-" else name
            cause = getattr(error, "strerror", None) or error
            return emit(f"{shown}: {cause}")

    def _read(self, name: str) -> Article:
        from newsloom.api.extraction import extract
        from newsloom.page.document import MAX_PAGE_BYTES

        if _is_url(name):
            return self.connect().article_at(name, self.template)
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            html = file.read(MAX_PAGE_BYTES + 1)
        refuse_url_list(html)
        article = extract(html, self.url, template=self.template, models=self.models)
        if not self.fetches_images:
            return article
        return self.connect().with_images(article, None if name == "-" else Path(name))


def _is_url(name: str) -> bool:
    """Without a scheme, only what cannot be a mistyped file's name: www.example.org or example.org/story."""
    host, slash, _ = name.strip().partition("/")
    is_domain_with_path = bool(slash) and "." in host.strip(".") and not Path(host).exists()
    is_host = host.lower().startswith("www.") or is_domain_with_path
    return "://" in name or (is_host and not Path(name).exists())
