"""Sends one alert's notices, to its webhook or by mail."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from newsloom.errors import FetchError, InputError
from newsloom.fetch.mail import MailServer
from newsloom.fetch.transport import Transport
from newsloom.maintenance.alerts.notices import Notice, as_mail
from newsloom.maintenance.alerts.webhooks import Webhook, check_answer, request_for
from newsloom.reasons import Reason
from newsloom.records.alerts import Alert, Channel
from newsloom.store import secrets

Send = Callable[[Notice], Awaitable[None]]
"""Raises `FetchError` unless the receiver has taken the notice."""

# A receiver that hangs holds up the other alerts' next round for so long.
_TIMEOUT_SECONDS = 15
_MAX_ANSWER_BYTES = 1_000_000


def destination_of(alert: Alert) -> Webhook | MailServer:
    """Raises `InputError` if this machine lacks the key or the mail server that the alert needs."""
    if alert.channel is Channel.MAIL:
        return MailServer.from_environment()
    decrypted = secrets.decrypt(alert.encrypted_webhook or "")
    if decrypted is None:
        raise InputError(Reason.WEBHOOK_KEY_MISSING)
    return Webhook(**decrypted)


@asynccontextmanager
async def open_sender(alert: Alert, destination: Webhook | MailServer) -> AsyncIterator[Send]:
    if isinstance(destination, MailServer):

        async def mail(notice: Notice) -> None:
            await asyncio.to_thread(destination.send, as_mail(notice, destination.sender), alert.receiver)

        yield mail
        return

    transport = Transport()
    if alert.may_be_private:
        transport.guard.trust(alert.receiver)

    async def post(notice: Notice) -> None:
        url, body, headers = request_for(notice, destination)
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                answer = await transport.send(
                    url, method="POST", headers=headers, data=body, max_bytes=_MAX_ANSWER_BYTES
                )
        except TimeoutError:
            raise FetchError(Reason.READ_TIMEOUT, host=alert.receiver) from None
        except FetchError as error:  # whatever kept this message from the receiver would keep the next one too
            raise FetchError(error.message) from None
        check_answer(alert.channel, answer)

    try:
        yield post
    finally:
        await transport.close()
