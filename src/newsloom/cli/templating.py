"""`newsloom templates`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsloom import clock
from newsloom.cli.terminal import (
    AsJson,
    Db,
    Delay,
    ModelFolder,
    SiteName,
    site_named,
    tell,
    write_json,
    write_listing,
    write_text,
)
from newsloom.defaults import DB, DELAY_SECONDS
from newsloom.errors import InputError, TemplateError
from newsloom.messages import Message
from newsloom.reasons import Reason

if TYPE_CHECKING:
    from newsloom.store.templates import Templates

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="See and steer the templates that sites have.")

AnySite = Annotated[str | None, typer.Argument(metavar="[SITE]", help="A site; all by default.")]
Version = Annotated[int | None, typer.Option(metavar="N", help="This version, and not the live one.")]


@contextmanager
def _templates(db: str, *, create: bool = False) -> Iterator[Templates]:
    from newsloom.store import Store

    with Store(db, create=create) as store:
        yield store.templates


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
    """Learn a site's template anew from its latest stored stories."""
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
    """Fetch stored stories again, and learn anew if the site was redesigned."""
    from newsloom.api.collection import check_sites
    from newsloom.maintenance.template_check import Outcome

    outcomes = []
    for done in check_sites(site and site_named(site), db, delay, models):
        outcomes.append(done.outcome)
        if as_json:
            write_json(done.to_dict())
        for event in done.events:
            tell(f"{done.site}: {event}")
    if not outcomes:
        tell("no site has a template yet")
    raise typer.Exit(int(Outcome.DOWN in outcomes))


@app.command()
def rollback(
    site: SiteName,
    to: Annotated[int | None, typer.Option(metavar="N", help="This version, and not the one before.")] = None,
    db: Db = DB,
) -> None:
    """Make an earlier version the live one."""
    from newsloom.store.templates import Change, Event

    with _templates(db) as templates:
        live = templates.find(site_named(site))
        if to is None and live.version == 1:
            raise TemplateError("{site} has no version before template 1", site=live.site)
        version = templates.find(live.site, live.version - 1 if to is None else to).version
        event = Event(
            live.site, clock.now(), Change.ROLLED_BACK, version, Message(Reason.ROLLED_BACK, version=live.version)
        )
        tell(f"{live.site}: {templates.make_live(event, pin=False)}")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A template as JSON.")],
    site: Annotated[str | None, typer.Option("--site", metavar="SITE", help="If the file names none.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Never replace it with a learned one.")] = False,
    db: Db = DB,
) -> None:
    """Make a file the live template of its site, as a new version."""
    from newsloom.store.templates import Change
    from newsloom.templates.schema import Template

    template = Template.load(file)
    if not (named := site or template.site):
        raise InputError("{file} names no site; give one with --site", file=file)
    name = site_named(named)
    reason = Message(Reason.IMPORTED_AND_PINNED if pin else Reason.IMPORTED, source=file.name)
    with _templates(db, create=True) as templates:
        event = templates.add(name, replace(template, site=name), clock.now(), Change.IMPORTED, reason, pin=pin)
    tell(f"{name}: {event}")


@app.command()
def pin(site: SiteName, db: Db = DB) -> None:
    """Keep the live template, whatever is learned or checked."""
    _set_pin(site, db, pinned=True)


@app.command()
def unpin(site: SiteName, db: Db = DB) -> None:
    """Let the live template be replaced again."""
    _set_pin(site, db, pinned=False)


def _set_pin(site: str, db: str, *, pinned: bool) -> None:
    from newsloom.store.templates import Change, Event

    with _templates(db) as templates:
        live = templates.find(site_named(site))
        event = Event(
            live.site,
            clock.now(),
            Change.PINNED if pinned else Change.UNPINNED,
            live.version,
            Message(Reason.ASKED_BY_USER),
        )
        tell(f"{live.site}: {templates.make_live(event, pin=pinned)}")
