"""`newsloom search` and `newsloom export`."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom.cli.files import read_cursor, write_cursor, written
from newsloom.cli.lines import printable, tell
from newsloom.cli.terminal import AsJson, Db, ModelFolder, write_json
from newsloom.defaults import DB
from newsloom.errors import InputError
from newsloom.exports import Format, exported, format_of, is_binary

if TYPE_CHECKING:
    from newsloom.store.search.hits import Hit

Sites = Annotated[
    list[str] | None, typer.Option("--site", metavar="SITE", help="Only the stories of this site. It may be repeated.")
]
Originals = Annotated[bool, typer.Option("--originals", help="Leave out stories that are reprints of another.")]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only stories that were published on this day or later.")
]
Until = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only stories that were published on this day or earlier.")
]
Author = Annotated[str | None, typer.Option(metavar="NAME", help="Only stories with these words in a writer's name.")]
Source = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only stories with these words in the credited outlet's name.")
]
Language = Annotated[str | None, typer.Option(metavar="CODE", help="Only stories in this language, such as en or zh.")]

_WORDS_HELP = 'Words, "phrases", a OR b, -not, prefix*, title:word.'


def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="WORDS", help=_WORDS_HELP)] = None,
    db: Db = DB,
    site: Sites = None,
    since: Since = None,
    until: Until = None,
    author: Author = None,
    source: Source = None,
    language: Language = None,
    originals: Originals = False,
    limit: Annotated[int, typer.Option(metavar="N", help="Show at most N stories.")] = 20,
    count_only: Annotated[bool, typer.Option("--count", help="Write only the exact number of matches.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search the stored stories.

    The best matches come first. See docs/search.md.
    """
    from newsloom.store import Store
    from newsloom.store.search.query import Query

    filters = {"since": since, "until": until, "author": author, "source": source, "language": language}
    query = Query.typed(" ".join(words or ()), site=site, originals=originals, **filters)
    with Store(db) as store:
        if count_only:
            write_json(store.finder.count(query))
            return
        found = store.finder.page(query, limit)
        count = store.finder.estimate(query) if found.next else None
    hits = found.hits
    if as_json or not sys.stdout.isatty():
        for hit in hits:
            write_json(hit.to_dict())
    else:
        _show(hits)
    if count is None:
        tell(f"matches: {len(hits):,}")
    elif count.is_exact:
        tell(f"matches: {count.matches:,}; --limit shows more")
    else:
        tell(f"matches: about {max(count.matches, len(hits) + 1):,}; --limit shows more, and --count counts them")


def _show(hits: list[Hit]) -> None:
    from rich.console import Console
    from rich.text import Text

    for hit in hits:
        marked = (
            Text.assemble(*((printable(text), "reverse" * matches) for text, matches in passage.pieces()), style=style)
            for passage, style in [(hit.headline, "bold"), *((each, "") for each in hit.passages)]
        )
        Console().print(next(marked), Text(f"{hit.article.day or ''} {hit.article.url}", "dim"), *marked, "", sep="\n")


def export(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="Only stories that match, as for search.")
    ] = None,
    db: Db = DB,
    format: Annotated[
        Format | None, typer.Option(help="The format.  [default: by the ending of --out, else jsonl]")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="The file to write, which is replaced only once it is whole. For markdown, a folder."
        ),
    ] = None,
    site: Sites = None,
    since: Since = None,
    until: Until = None,
    author: Author = None,
    source: Source = None,
    language: Language = None,
    originals: Originals = False,
    cursor: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only stories that were stored since the last export with this file."),
    ] = None,
    dropped: Annotated[bool, typer.Option("--dropped", help="Write the dropped pages instead of the stories.")] = False,
    models: ModelFolder = None,
) -> None:
    """Write the stored stories to a file or a pipe.

    They come in the order in which they were stored. See docs/search.md.
    """
    from newsloom.store import Store
    from newsloom.store.search.hits import Hit
    from newsloom.store.search.query import Query

    filters = {"since": since, "until": until, "author": author, "source": source, "language": language}
    query = Query.typed(" ".join(words or ()), site=site, originals=originals, **filters)
    format = format or (format_of(out) if out else Format.JSONL)
    if is_binary(format) and out is None and sys.stdout.isatty():
        raise InputError("{format} is not for a terminal; name a file with --out", format=format)
    if cursor and dropped:
        raise InputError("--cursor does not go with --dropped")
    with Store(db) as store:
        if out and store.database.path and out.resolve() == store.database.path.resolve():
            raise InputError("{out} is the database itself; name another file with --out", out=out)
        last_id = store.finder.last_id()
        hits: Iterable[Hit] = store.finder.stream(
            query, read_cursor(cursor, "last_id", last_id) if cursor else 0, last_id
        )
        if dropped:
            from newsloom.maintenance.review import dropped_articles
            from newsloom.models import Models

            hits = (
                Hit(0, each, query)
                for name in query.sites or [None]
                for each in dropped_articles(store, name, Models.found_in(models))
                if query.matches(each)
            )
        if format is Format.MARKDOWN:
            from newsloom.exports.markdown import write_folder

            folder = out or Path("stories")
            tell(f"wrote {write_folder((hit.article for hit in hits), folder)} stories to {folder}")
        else:
            with written(out) as file:
                file.writelines(exported(hits, format, store, out))
    if cursor:
        write_cursor(cursor, "last_id", last_id)
