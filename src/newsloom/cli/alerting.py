"""`newsloom alerts`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from newsloom.cli.finding import Author, Language, Originals, Since, Sites, Source, Until
from newsloom.cli.lines import tell
from newsloom.cli.terminal import AsJson, Db, write_json, write_listing
from newsloom.defaults import DB

app = typer.Typer(
    help="Send each new match to a webhook or a mail address.\n\nSee docs/alerts.md.", no_args_is_help=True
)

AlertIds = Annotated[
    list[int], typer.Argument(metavar="ID", help="The alerts' numbers, as 'newsloom alerts list' shows them.")
]
_TABLE_COLUMNS = ("id", "words", "filters", "channel", "receiver", "sent", "waiting", "problem")


@app.command()
def add(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORDS", help="What a story must match, as for search.")
    ] = None,
    db: Db = DB,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Post each match to this URL.")] = None,
    mail: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Mail each match to this address.")] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="json|slack|feishu|dingtalk", help="The message format.  [default: by the webhook's host]"
        ),
    ] = None,
    secret: Annotated[
        str | None, typer.Option("--secret", metavar="SECRET", help="Sign the webhook's messages with this secret.")
    ] = None,
    site: Sites = None,
    since: Since = None,
    until: Until = None,
    author: Author = None,
    source: Source = None,
    language: Language = None,
    originals: Originals = False,
) -> None:
    """Save a search, and send each story that matches it from now on."""
    from newsloom.api.alerts import add_alert

    filters = {"since": since, "until": until, "author": author, "source": source, "language": language}
    receiver = {"webhook": webhook, "mail": mail, "format": format, "secret": secret}
    alert = add_alert(" ".join(words or ()), db, site=site, originals=originals, **receiver, **filters)
    if not sys.stdout.isatty():
        write_json(alert.to_dict())
    tell(f"alert {alert.id} tells {alert.receiver} of each new match; 'newsloom alerts test {alert.id}' tries it")


@app.command("list")
def list_alerts(db: Db = DB, as_json: AsJson = False) -> None:
    """List the alerts, with what each has sent and what waits."""
    from newsloom.store import Store

    with Store(db) as store:
        rows = [alert.to_dict() for alert in store.alerts.all()]
    if sys.stdout.isatty() and not as_json:
        for row in rows:
            row["filters"] = ", ".join(f"{name}={value}" for name, value in row["filters"].items())
        rows = [{name: row[name] for name in _TABLE_COLUMNS} for row in rows]
    write_listing(rows, as_json=as_json)


@app.command()
def remove(ids: AlertIds, db: Db = DB) -> None:
    """Remove alerts, with the messages that they have not sent yet."""
    from newsloom.store import Store

    with Store(db) as store:
        for alert in [store.alerts.get(each) for each in dict.fromkeys(ids)]:
            store.alerts.remove(alert.id)
            tell(f"removed alert {alert.id}")


@app.command()
def test(ids: AlertIds, db: Db = DB) -> None:
    """Send a made-up story now, to try the receiver."""
    from newsloom.api.alerts import send_test_alert

    for alert_id in ids:
        send_test_alert(alert_id, db)
        tell(f"the receiver of alert {alert_id} took the test")


@app.command()
def send(db: Db = DB) -> None:
    """Send the messages that are waiting.

    'newsloom collect' and the worker do this by themselves. It exits with 1 if some messages are left.
    """
    from newsloom.api.alerts import deliver_alerts, list_alerts

    deliver_alerts(db)
    raise typer.Exit(int(any(alert.waiting for alert in list_alerts(db))))
