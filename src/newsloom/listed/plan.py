"""Sorts the lines of a list by host."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from newsloom.errors import InputError
from newsloom.listed.outcomes import Outcome, Status
from newsloom.messages import Message
from newsloom.store.url_records import NamedBy, UrlKind, UrlRecord, listed_start
from newsloom.url_lists import read_url_list
from newsloom.urls import day_in, host_of, parse_start_url, site_of, url_key

_MAX_SHOWN_CHARS = 200


class Line(NamedTuple):
    number: int
    url: str

    def record(self) -> UrlRecord:
        url = self.url
        start = listed_start(host_of(url))
        return UrlRecord(url_key(url), url, site_of(url), start, UrlKind.ARTICLE, NamedBy.USER, day=day_in(url))


@dataclass
class Plan:
    by_host: dict[str, list[Line]] = field(default_factory=dict)
    passed_over: list[Outcome] = field(default_factory=list)
    """The lines that need no request."""
    _first_lines: dict[str, int] = field(default_factory=dict)
    """By the URL's key."""

    @classmethod
    def of_urls(cls, urls: Iterable[str]) -> Plan:
        plan = cls()
        for number, url in enumerate(urls, 1):
            try:
                plan._add(Line(number, _parse(url)))
            except InputError as error:
                # What stands before an @ may be a password.
                shown = str(url).rpartition("@")[2][:_MAX_SHOWN_CHARS].encode(errors="replace").decode()
                plan.passed_over.append(Outcome(number, shown, Status.INVALID, error.message))
        return plan

    @classmethod
    def of_file(cls, file: BinaryIO, written_urls: Container[str] = ()) -> Plan:
        """`written_urls` are those that an earlier run has fetched."""
        plan = cls()
        for row in read_url_list(file):
            if row.problem:
                plan.passed_over.append(Outcome(row.line, "", Status.INVALID, row.problem))
            for url in row.urls:
                plan._add(Line(row.line, url), is_written=url in written_urls)
        return plan

    def __len__(self) -> int:
        return len(self.passed_over) + sum(map(len, self.by_host.values()))

    def _add(self, line: Line, *, is_written: bool = False) -> None:
        key = url_key(line.url)
        if key in self._first_lines:
            reason = Message("line {number} has the same address", number=self._first_lines[key])
            self.passed_over.append(Outcome(line.number, line.url, Status.REPEATED, reason))
            return
        self._first_lines[key] = line.number
        if is_written:
            self.passed_over.append(Outcome(line.number, line.url, Status.KNOWN))
        else:
            self.by_host.setdefault(host_of(line.url), []).append(line)


def _parse(given: object) -> str:
    """A table's empty cell may come as None, NaN or "N/A", which a browser would take for the names of hosts."""
    url = parse_start_url(given if isinstance(given, str) else str(given))
    if "." not in host_of(url) and "://" not in str(given):
        raise InputError("there is no web address")
    return url
