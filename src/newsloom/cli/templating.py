"""`newsloom templates`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom import clock
from newsloom.cli.correction_report import show_preview
from newsloom.cli.labelling import AuthorsCss, BodyCss, LeftOutCss, LeftOutText, PublishedCss, SourceCss, TitleCss
from newsloom.cli.lines import tell
from newsloom.cli.terminal import (
    AsJson,
    Db,
    Delay,
    ModelFolder,
    SiteName,
    site_named,
    write_json,
    write_listing,
    write_text,
)
from newsloom.defaults import DB, DELAY_SECONDS
from newsloom.errors import InputError, TemplateError
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.urls import parse_user_url

if TYPE_CHECKING:
    from newsloom.maintenance.template_editing import TemplateEditor
    from newsloom.store.templates import Templates

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="See and change the templates of sites.\n\nSee docs/templates.md."
)

AnySite = Annotated[str | None, typer.Argument(metavar="SITE", help="Only this site.")]
Version = Annotated[int | None, typer.Option(metavar="N", help="Write this version instead of the live one.")]


@contextmanager
def _templates(db: str, *, create: bool = False) -> Iterator[Templates]:
    from newsloom.store import Store

    with Store(db, create=create) as store:
        yield store.templates


@contextmanager
def _editor(site: str, db: str, models: Path | None = None) -> Iterator[TemplateEditor]:
    from newsloom.maintenance.template_editing import TemplateEditor
    from newsloom.models import Models
    from newsloom.store import Store

    with Store(db) as store:
        yield TemplateEditor(store, site_named(site), Models.found_in(models))


@app.command("list")
def list_(site: AnySite = None, db: Db = DB, as_json: AsJson = False) -> None:
    """List the versions of each site's template."""
    with _templates(db) as templates:
        versions = templates.versions(site and site_named(site))
    write_listing((each.to_dict() for each in versions), as_json=as_json)


@app.command("export")
@app.command()
def show(site: SiteName, version: Version = None, db: Db = DB, as_json: AsJson = False) -> None:
    """Write a site's template as JSON, which can be edited and imported."""
    with _templates(db) as templates:
        template = templates.find(site_named(site), version).template
    write_json(template.to_dict()) if as_json else write_text(template.to_json())


@app.command()
def history(site: SiteName, db: Db = DB, as_json: AsJson = False) -> None:
    """List each change and check of a site's template, with its reason."""
    with _templates(db) as templates:
        write_listing((event.to_dict() for event in templates.events(site_named(site))), as_json=as_json)


@app.command()
def learn(site: SiteName, db: Db = DB, models: ModelFolder = None) -> None:
    """Learn a site's template anew from its latest stories.

    It needs at least 10 stored stories.
    """
    from newsloom.maintenance.template_repair import TemplateRepairer
    from newsloom.models import Models
    from newsloom.store import Store

    name = site_named(site)
    with Store(db) as store:
        if not store.count_articles(name):
            raise TemplateError("{name} has no stored story; collect the site first", name=name)
        repairer = TemplateRepairer(store, name, Models.found_in(models), [])
        if repairer.live and repairer.live.pinned:
            raise TemplateError(
                "template {version} of {name} is pinned; 'templates unpin' frees it",
                version=repairer.live.version,
                name=name,
            )
        event = repairer.learn_from_stored(Message(Reason.ASKED_BY_USER))
    if event.version is None:
        raise TemplateError("{name}: {event}", name=name, event=event)
    tell(f"{name}: {event}")


@app.command()
def check(
    site: AnySite = None, db: Db = DB, delay: Delay = DELAY_SECONDS, models: ModelFolder = None, as_json: AsJson = False
) -> None:
    """Check templates now, and learn anew after a redesign.

    It fetches stored stories again and compares them. It exits with 1 if a site is down.
    """
    from newsloom.api.template_checks import check_sites
    from newsloom.maintenance.template_check import CheckOutcome

    outcomes = []
    for done in check_sites(site and site_named(site), db, delay, models):
        outcomes.append(done.outcome)
        if as_json:
            write_json(done.to_dict())
        for event in done.events:
            tell(f"{done.site}: {event}")
    if not outcomes:
        tell("no site has a template yet")
    raise typer.Exit(int(CheckOutcome.DOWN in outcomes))


@app.command()
def selectors(
    url: Annotated[str, typer.Argument(metavar="URL", help="A stored story.")],
    part: Annotated[
        str,
        typer.Argument(
            metavar="PART", help="What the element is: title, published, authors, source, body or leave_out."
        ),
    ],
    path: Annotated[str, typer.Argument(metavar="CSS", help="The element, as a browser copies its selector.")],
    db: Db = DB,
    as_json: AsJson = False,
) -> None:
    """Suggest selectors for an element of a stored story.

    The selectors are tried on the site's other stories too.
    """
    with _editor(url, db) as editor:
        offers = editor.offer_selectors(parse_user_url(url), part.replace("-", "_"), path)
    if not offers:
        raise InputError("the element at {selector} gives no {part}", selector=path, part=part)
    write_listing(map(asdict, offers), as_json=as_json)


@app.command()
def correct(
    site: SiteName,
    title: TitleCss = None,
    published: PublishedCss = None,
    authors: AuthorsCss = None,
    source: SourceCss = None,
    body: BodyCss = None,
    leave_out: LeftOutCss = None,
    leave_out_text: LeftOutText = None,
    absent: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Keep this field empty, since the site does not show it.")
    ] = None,
    story: Annotated[
        str | None, typer.Option(metavar="URL", help="Try it on this story and 20 near it, instead of the 20 newest.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    reread: Annotated[bool, typer.Option("--reread", help="Then read the site's stored stories again.")] = False,
    db: Db = DB,
    models: ModelFolder = None,
) -> None:
    """Correct a field of a site, or leave out a box.

    It first shows what would change on 20 stories. On a terminal it asks before it saves. The options that name a
    selector, a line or a field may be repeated.
    """
    from newsloom.templates.schema import FIELDS, Corrections

    if unknown := sorted(set(absent or ()) - set(FIELDS)):
        raise InputError("{name!r} is no field; the fields are {fields}", name=unknown[0], fields=", ".join(FIELDS))
    fields = {"title": title, "published": published, "authors": authors, "source": source}
    typed = fields | {"body": body, "leave_out": leave_out, "leave_out_text": leave_out_text}
    given = {name: each for name, each in typed.items() if each}
    corrections = Corrections.from_dict(dict.fromkeys(absent or ()) | given)
    with _editor(site, db, models) as editor:
        preview = editor.preview(corrections, story and parse_user_url(story))
        show_preview(preview)
        if dry_run:
            return
        if sys.stdin.isatty():
            typer.confirm("Save it?", default=True, abort=True, err=True)
        tell(f"{site_named(site)}: {editor.save(preview)}")
        if reread:
            tell(f"{sum(bool(each.changes) for each in editor.reread())} stored stories changed")


@app.command()
def rollback(
    site: SiteName,
    to: Annotated[
        int | None, typer.Option(metavar="N", help="Go back to this version instead of the last good one.")
    ] = None,
    db: Db = DB,
) -> None:
    """Make the last good version the live one.

    A pinned template stays pinned.
    """
    with _editor(site, db) as editor:
        tell(f"{site_named(site)}: {editor.roll_back(to)}")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A template as JSON.")],
    site: Annotated[
        str | None,
        typer.Option("--site", metavar="SITE", help="The template's site, in place of the one that the file names."),
    ] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Never replace it with a learned one.")] = False,
    db: Db = DB,
) -> None:
    """Make a file the live template of its site, as a new version."""
    from newsloom.store.templates import EventKind
    from newsloom.templates.schema import Template

    template = Template.load(file)
    if not (named := site or template.site):
        raise InputError("{file} names no site; give one with --site", file=file)
    name = site_named(named)
    reason = Message(Reason.IMPORTED_AND_PINNED if pin else Reason.IMPORTED, source=file.name)
    with _templates(db, create=True) as templates:
        event = templates.add(name, replace(template, site=name), clock.now(), EventKind.IMPORTED, reason, pin=pin)
    tell(f"{name}: {event}")


@app.command()
def pin(site: SiteName, db: Db = DB) -> None:
    """Keep the live template.

    A pinned template is still checked, but it is never replaced by a learned one.
    """
    _set_pin(site, db, pinned=True)


@app.command()
def unpin(site: SiteName, db: Db = DB) -> None:
    """Let the live template be replaced again."""
    _set_pin(site, db, pinned=False)


def _set_pin(site: str, db: str, *, pinned: bool) -> None:
    with _editor(site, db) as editor:
        tell(f"{site_named(site)}: {editor.set_pin(pinned=pinned)}")
