"""Makes alerts, and tries them out."""

from __future__ import annotations

from secrets import token_hex
from typing import Any

from newsloom import clock
from newsloom.errors import InputError
from newsloom.fetch.guard import is_private_spelling
from newsloom.fetch.mail import MailServer, parse_mail_address
from newsloom.maintenance.alerts.notices import Notice
from newsloom.maintenance.alerts.senders import destination_of, open_sender
from newsloom.maintenance.alerts.webhooks import CHANNELS_BY_HOST, signing_key
from newsloom.records import Article, Block, BlockKind, Kind
from newsloom.records.alerts import Alert, Channel
from newsloom.store import Store, secrets
from newsloom.store.search.query import Query
from newsloom.urls import host_of, parse_user_url

_SIGNED_CHANNELS = {Channel.JSON, Channel.FEISHU, Channel.DINGTALK}
_TEST_HEADLINE = "A test of this alert · 提醒测试"
_TEST_TEXT = "New stories that match will arrive like this. 匹配的新文章将以这种形式送达。"


def add_alert(
    store: Store,
    words: str,
    *,
    webhook: str | None = None,
    mail: str | None = None,
    format: str | None = None,
    secret: str | None = None,
    may_be_private: bool,
    **filters: Any,
) -> Alert:
    """It tells of what is stored from now on. `filters` are those of a search."""
    query = Query.typed(words, **filters)
    if bool(webhook) == bool(mail):
        raise InputError("an alert needs either a webhook or a mail address")
    if webhook:
        receiver = _webhook_columns(webhook, format, (secret or "").strip() or None, may_be_private=may_be_private)
    elif format or secret:
        raise InputError("a format and a secret are for a webhook, not for mail")
    else:
        receiver = {"channel": Channel.MAIL, "receiver": parse_mail_address(mail or "")}
        MailServer.from_environment()
    # In this order, so that each article that counts as new has its change still ahead.
    last_change_id = store.changes.end()
    after_article_id = store.finder.last_id()
    return store.alerts.add(
        key=token_hex(8),
        words=" ".join(words.split()),
        filters=_stored_filters(query, filters),
        may_be_private=may_be_private,
        after_article_id=after_article_id,
        last_change_id=last_change_id,
        **receiver,
    )


async def send_test(alert: Alert) -> None:
    """Sends a made-up article at once. Raises `FetchError` with the receiver's answer if it is not taken."""
    article = Article(
        url="https://example.org/",
        title=_TEST_HEADLINE,
        site="example.org",
        blocks=(Block(BlockKind.PARAGRAPH, _TEST_TEXT),),
        fetched_at=clock.now(),
        kind=Kind.NEWS,
    )
    async with open_sender(alert, destination_of(alert)) as send:
        await send(Notice(f"{alert.key}-test-{token_hex(4)}", alert, article, is_test=True))


def _webhook_columns(url: str, format: str | None, secret: str | None, *, may_be_private: bool) -> dict[str, Any]:
    try:
        url = parse_user_url(url)
    except InputError:  # its own message would quote the URL
        raise InputError("the webhook is not a web address, or has a user name or password before its host") from None
    host = host_of(url)
    # A name that only resolves to a private address is refused later, when it is connected to.
    if not may_be_private and is_private_spelling(host):
        raise InputError(
            "{host} is a private address; use 'newsloom alerts add', or start the server with --allow-private",
            host=host,
        )
    formats = [channel.value for channel in Channel if channel is not Channel.MAIL]
    if format and format.lower() not in formats:
        raise InputError("a webhook's format is one of {known}", known=", ".join(formats))
    channel = Channel(format.lower()) if format else CHANNELS_BY_HOST.get(host, Channel.JSON)
    if secret and channel not in _SIGNED_CHANNELS:
        raise InputError("Slack's webhooks take no secret")
    if secret and not secret.isprintable():
        raise InputError("the secret has a line break or another control character in it")
    if secret:
        signing_key(secret)
    return {"channel": channel, "receiver": host, "encrypted_webhook": secrets.encrypt({"url": url, "secret": secret})}


def _stored_filters(query: Query, typed: dict[str, Any]) -> dict[str, Any]:
    filters = {
        "site": list(query.sites),
        "since": query.period.since and query.period.since.isoformat(),
        "until": query.period.until and query.period.until.isoformat(),
        "author": query.author and typed["author"],
        "source": query.source and typed["source"],
        "language": query.language,
        "originals": query.originals,
    }
    return {name: value for name, value in filters.items() if value}
