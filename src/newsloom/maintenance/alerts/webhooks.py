"""The request that each kind of webhook takes, and how its answer says that it failed."""

from __future__ import annotations

import base64
import hmac
import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson

from newsloom import clock
from newsloom.errors import FetchError, InputError
from newsloom.fetch.response import Response
from newsloom.maintenance.alerts.notices import Notice
from newsloom.reasons import Reason
from newsloom.records.alerts import Channel
from newsloom.urls import host_of

CHANNELS_BY_HOST = {
    "hooks.slack.com": Channel.SLACK,
    "hooks.slack-gov.com": Channel.SLACK,
    "open.feishu.cn": Channel.FEISHU,
    "open.larksuite.com": Channel.FEISHU,
    "oapi.dingtalk.com": Channel.DINGTALK,
    "oapi.dingtalk.io": Channel.DINGTALK,
}

# Feishu and DingTalk answer 200 to what they refuse, with these keys for the code and the cause.
_ERROR_KEYS = {Channel.FEISHU: ("code", "msg"), Channel.DINGTALK: ("errcode", "errmsg")}
_TOO_FAST_CODES = {11232, 130101, 410100}
# These speak of one message. Any other status would meet every message.
_REFUSING_STATUSES = {400, 409, 413, 422}
_SLACK_ERROR = re.compile(rb"[a-z_]{2,60}")
# An answer may quote the URL, whose token is a secret.
_TOKEN = re.compile(r"[A-Za-z0-9_-]{16,}")


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)
    secret: str | None = field(repr=False)
    """For signing, if the receiver asks for that."""


class Request(NamedTuple):
    url: str
    body: bytes
    headers: dict[str, str]


class TooFastError(FetchError):
    def __init__(self, host: str, answer: str, wait_seconds: float) -> None:
        super().__init__(Reason.HTTP_STATUS, host=host, answer=answer)
        self.wait_seconds = wait_seconds


def request_for(notice: Notice, webhook: Webhook) -> Request:
    return _BUILDERS[notice.alert.channel](notice, webhook)


def check_answer(channel: Channel, response: Response) -> None:
    """Raises `FetchError` unless the receiver has taken the message."""
    host = host_of(response.url)
    answer = str(response.status)
    if response.status == 429:
        raise TooFastError(host, answer, response.retry_after_seconds)
    if channel in _ERROR_KEYS:
        _check_error_code(channel, response)
    if response.status // 100 != 2:
        if channel is Channel.SLACK and _SLACK_ERROR.fullmatch(response.body):
            answer += f" {response.body.decode()}"
        raise FetchError(Reason.HTTP_STATUS, host=host, answer=answer, lasting=response.status in _REFUSING_STATUSES)


def signing_key(secret: str) -> bytes:
    """A secret in the form of the Standard Webhooks specification is Base64 behind a prefix."""
    if not secret.startswith("whsec_"):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix("whsec_") + "==")
    except ValueError:
        raise InputError("a secret that begins with whsec_ must go on in Base64") from None


def _check_error_code(channel: Channel, response: Response) -> None:
    host = host_of(response.url)
    code_key, cause_key = _ERROR_KEYS[channel]
    try:
        reply = orjson.loads(response.body)
        # Feishu's older answer to a success has only "StatusCode".
        code = int(reply.get(code_key, reply.get("StatusCode")))
    except (ValueError, TypeError, AttributeError):
        if response.status // 100 == 2:
            raise FetchError(Reason.DAMAGED_RESPONSE, host=host) from None
        return
    cause = _TOKEN.sub("…", str(reply.get(cause_key, ""))[:1000])
    answer = " ".join(f"{code} {cause[:200]}".split())
    if code in _TOO_FAST_CODES:
        raise TooFastError(host, answer, 60)
    if code != 0:
        raise FetchError(Reason.HTTP_STATUS, host=host, answer=answer, lasting=True)


def _json(notice: Notice, webhook: Webhook) -> Request:
    """Its headers are those of the Standard Webhooks specification."""
    alert = notice.alert
    payload = {
        "id": notice.id,
        "test": notice.is_test,
        "alert": {"id": alert.id, "words": alert.words, "filters": alert.filters},
        "article": notice.article.to_dict(),
    }
    request = _post(webhook.url, payload)
    timestamp = int(clock.now().timestamp())
    request.headers.update({"webhook-id": notice.id, "webhook-timestamp": str(timestamp)})
    if webhook.secret:
        signed = f"{notice.id}.{timestamp}.".encode() + request.body
        request.headers["webhook-signature"] = f"v1,{_signature(signing_key(webhook.secret), signed)}"
    return request


def _slack(notice: Notice, webhook: Webhook) -> Request:
    # Slack reads mentions and links from <...> even where it formats nothing else.
    text = html.escape(_as_lines(notice), quote=False)
    return _post(webhook.url, {"text": text, "mrkdwn": False, "link_names": False, "unfurl_links": False})


def _feishu(notice: Notice, webhook: Webhook) -> Request:
    # Feishu reads <at> and other tags, and [text](url), in a text message, and has no escape for them.
    text = _as_lines(notice, lambda line: line.replace("<", "＜").replace("](", "] (").replace("**", "＊＊"))
    payload: dict[str, Any] = {"msg_type": "text", "content": {"text": text}}
    if webhook.secret:
        timestamp = str(int(clock.now().timestamp()))
        # The secret goes into the key, and what is signed is empty.
        payload |= {"timestamp": timestamp, "sign": _signature(f"{timestamp}\n{webhook.secret}".encode(), b"")}
    return _post(webhook.url, payload)


def _dingtalk(notice: Notice, webhook: Webhook) -> Request:
    url = webhook.url
    if webhook.secret:
        milliseconds = int(clock.now().timestamp() * 1000)
        sign = _signature(webhook.secret.encode(), f"{milliseconds}\n{webhook.secret}".encode())
        url += "&" if "?" in url else "?"
        url += urlencode({"timestamp": milliseconds, "sign": sign})
    # A text message has no markup, and mentions only those whom "at" names.
    return _post(url, {"msgtype": "text", "text": {"content": _as_lines(notice)}, "at": {"isAtAll": False}})


def _as_lines(notice: Notice, escape: Callable[[str], str] = str) -> str:
    url = notice.url.replace("](", "%5D(").replace("<", "%3C")
    return "\n".join(filter(None, [escape(notice.headline), escape(notice.excerpt), url, escape(notice.footer)]))


def _post(url: str, payload: dict[str, Any]) -> Request:
    return Request(url, orjson.dumps(payload), {"Content-Type": "application/json; charset=utf-8"})


def _signature(key: bytes, message: bytes) -> str:
    return base64.b64encode(hmac.digest(key, message, "sha256")).decode()


_BUILDERS = {Channel.JSON: _json, Channel.SLACK: _slack, Channel.FEISHU: _feishu, Channel.DINGTALK: _dingtalk}
