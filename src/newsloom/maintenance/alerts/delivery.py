"""Sends what the alerts have queued. A notice is marked as sent once it was taken, so a kill can only repeat it."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta

from newsloom import clock
from newsloom.errors import FetchError, InputError
from newsloom.fetch.mail import MailServer
from newsloom.maintenance.alerts.matching import queue_matches
from newsloom.maintenance.alerts.notices import Notice
from newsloom.maintenance.alerts.senders import destination_of, open_sender
from newsloom.maintenance.alerts.webhooks import TooFastError, Webhook
from newsloom.records.alerts import Alert, Channel
from newsloom.store import Store
from newsloom.store.alerts import Delivery
from newsloom.tasks import task_group

log = logging.getLogger(__name__)

# Slack takes a message a second, Feishu 100 a minute, and DingTalk 20, beyond which it refuses all for ten minutes.
_SECONDS_BETWEEN = {Channel.SLACK: 1.0, Channel.FEISHU: 0.65, Channel.DINGTALK: 3.1}
# A long queue yields after so long, so that the other alerts' new matches do not wait for it.
_ROUND_SECONDS = 5
_DELIVERIES_AT_ONCE = 100
_FIRST_WAIT = timedelta(seconds=2)
# A receiver that is back gets its queue within this time. A message that it refused is offered less often.
_MAX_PAUSE = timedelta(minutes=10)
_MAX_WAIT_AFTER_REFUSAL = timedelta(hours=6)
_LOCK_POLL_SECONDS = 0.2


@dataclass
class Deliverer:
    store: Store
    is_single_run: bool = False
    """Then each alert is tried whatever pause its failures have earned, and left at its next outage."""
    _tried_in_vain: set[int] = field(default_factory=set)
    _reported: set[int] = field(default_factory=set)

    async def drain(self, max_seconds: float) -> None:
        """Until nothing more can be sent now, or the time is over."""
        deadline = time.monotonic() + max_seconds
        while time.monotonic() < deadline and await self.run_round():
            pass

    async def run_round(self) -> bool:
        """Gives whether another round may find more to do at once."""
        store = self.store
        if not await store.call(store.alerts.exist):
            return False
        has_more = await store.call(queue_matches, store)
        if not any(map(self._is_due, await store.call(store.alerts.all))):
            return has_more
        with ExitStack() as held:
            if not await store.call(held.enter_context, store.database.alone_at("sending")):
                await asyncio.sleep(_LOCK_POLL_SECONDS)
                return True
            # They are read again, since another process may have been sending until now.
            due = [alert for alert in await store.call(store.alerts.all) if self._is_due(alert)]
            return await self._send_all(due) or has_more

    def _is_due(self, alert: Alert) -> bool:
        if self.is_single_run:
            return alert.waiting > 0 and alert.id not in self._tried_in_vain
        return alert.waiting > 0 and not clock.is_pending(alert.paused_until, _MAX_PAUSE)

    async def _send_all(self, alerts: list[Alert]) -> bool:
        """Receivers side by side. The alerts that share one take turns, since its limits are for all of them."""
        by_destination: dict[Webhook | MailServer, list[Alert]] = defaultdict(list)
        for alert in alerts:
            try:
                by_destination[destination_of(alert)].append(alert)
            except InputError as error:
                await self._leave_to_others(alert, error)

        async def in_turn(destination: Webhook | MailServer, sharing: list[Alert]) -> bool:
            return any([await self._send(alert, destination, _ROUND_SECONDS / len(sharing)) for alert in sharing])

        async with task_group() as group:
            tasks = [group.create_task(in_turn(*each)) for each in by_destination.items()]
        return any(task.result() for task in tasks)

    async def _leave_to_others(self, alert: Alert, error: InputError) -> None:
        """Its notices stay due, for a process that has what this one lacks."""
        if alert.id not in self._reported:
            self._reported.add(alert.id)
            await self.store.call(self.store.alerts.change, alert.id, problem=error.message)
            self._report(alert, error)

    async def _send(self, alert: Alert, destination: Webhook | MailServer, seconds: float) -> bool:
        """Gives whether any notice was dealt with."""
        store = self.store
        deadline = time.monotonic() + seconds
        waiting = await store.call(store.alerts.waiting, alert.id, _DELIVERIES_AT_ONCE)
        if not waiting:
            return False
        async with open_sender(alert, destination) as send:
            for delivery in waiting:
                if delivery.article is None or delivery.article.removed_at:
                    await store.call(store.alerts.finish, alert.id, delivery.article_id, was_sent=False)
                    continue
                try:
                    await send(Notice.of(alert, delivery.article))
                except FetchError as error:
                    await self._put_off(alert, delivery, error)
                    if not error.lasting:
                        return False
                else:
                    await store.call(store.alerts.finish, alert.id, delivery.article_id, was_sent=True)
                await asyncio.sleep(_SECONDS_BETWEEN.get(alert.channel, 0))
                if time.monotonic() > deadline:
                    break
        return True

    async def _put_off(self, alert: Alert, delivery: Delivery, error: FetchError) -> None:
        """A refusal puts off its own notice, and an outage all of the alert's."""
        due_at = paused_until = clock.now()
        if error.lasting:
            due_at += _doubled(timedelta(minutes=1), delivery.attempts, _MAX_WAIT_AFTER_REFUSAL)
        else:
            self._tried_in_vain.add(alert.id)
            asked_seconds = error.wait_seconds if isinstance(error, TooFastError) else 0
            asked = timedelta(seconds=min(asked_seconds, _MAX_PAUSE.total_seconds()))
            paused_until += max(asked, _doubled(_FIRST_WAIT, alert.failures, _MAX_PAUSE))
        await self.store.call(
            self.store.alerts.fail, alert.id, delivery.article_id, error.message, due_at, paused_until
        )
        if str(alert.problem) != str(error):
            self._report(alert, error)

    def _report(self, alert: Alert, error: Exception) -> None:
        """A single run's caller says what is left once it ends."""
        level = logging.INFO if self.is_single_run else logging.WARNING
        log.log(level, "alert failed", extra={"alert": alert.id, "problem": str(error)})


def _doubled(first: timedelta, times: int, longest: timedelta) -> timedelta:
    return min(first * (1 << min(times, 20)), longest)
