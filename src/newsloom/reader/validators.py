"""Conditional requests: asking for a page only if it has changed since the last visit."""

from __future__ import annotations

from dataclasses import replace

from newsloom.fetch.client import Conditions
from newsloom.fetch.response import Response
from newsloom.reasons import Reason
from newsloom.store.url_records import UrlRecord


def with_validators(record: UrlRecord, response: Response | None) -> UrlRecord:
    """The record with what the next request needs. Without a response, the next request is not conditional."""
    if response is None:
        return replace(record, etag=None, last_modified=None)
    return replace(record, etag=response.header("ETag"), last_modified=response.header("Last-Modified"))


def conditional_headers(record: UrlRecord | None) -> dict[str, str]:
    # A list whose further entries are missing must be read again, though it be unchanged.
    if record is None or record.has_reason(Reason.LIST_NOT_LOADED):
        return {}
    headers = {}
    if record.etag:
        headers["If-None-Match"] = record.etag
    if record.last_modified:
        headers["If-Modified-Since"] = record.last_modified
    return headers


def conditions_of(record: UrlRecord) -> Conditions | None:
    """For `Client.get`: the same headers on each hop. None if the record has no validator."""
    headers = conditional_headers(record)
    if not headers:
        return None
    return lambda _: headers
