"""Headers and cookies that a user sets for a site."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from newsloom.errors import InputError
from newsloom.urls import origin_of, site_of

_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_OWN = {"Host", "Content-Length", "Transfer-Encoding", "Connection", "Accept-Encoding"}


@dataclass(frozen=True)
class SiteHeaders:
    url: str
    headers: Mapping[str, str] = field(repr=False)

    def for_url(self, url: str) -> Mapping[str, str]:
        """They go to the named host and port, with or without www, and never from https down to http."""
        scheme, _, host = origin_of(url).partition("://")
        own_scheme, _, own_host = origin_of(self.url).partition("://")
        is_own_host = host.removeprefix("www.") == own_host.removeprefix("www.")
        if is_own_host and scheme in {own_scheme, "https"}:
            return self.headers
        return {}


def check_one_site(headers: Mapping[str, str] | None, urls: Iterable[str]) -> None:
    """What a user sets for one site, such as a subscriber's cookie, must never go to another."""
    if headers and len(set(map(site_of, urls))) > 1:
        raise InputError("headers and cookies are for one site; give that site by itself")


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """No message shows a value, which may be a password."""
    checked = {}
    for name, value in headers.items():
        if not isinstance(name, str) or not _NAME.fullmatch(name.strip()):
            raise InputError("a header's name must be one word, as in 'Accept-Language: de'")
        name = name.strip().title()
        if name in _OWN:
            raise InputError("the header {name} cannot be set", name=name)
        if not isinstance(value, str) or not value.strip().isprintable():
            raise InputError("the value of the header {name} must be one line of text", name=name)
        checked[name] = value.strip()
    return checked


def typed_headers(headers: Iterable[str], cookies: Iterable[str]) -> dict[str, str]:
    """From `Name: value` and `name=value`."""
    pairs = [header.partition(":") for header in headers]
    cookies = [cookie.strip() for cookie in cookies]
    if not all(colon for _, colon, _ in pairs) or not all("=" in cookie for cookie in cookies):
        raise InputError("write a header as 'Name: value', and a cookie as 'name=value'")
    typed = checked_headers({name: value for name, _, value in pairs})
    cookie = "; ".join(filter(None, [typed.get("Cookie"), *cookies]))
    if cookie:
        typed["Cookie"] = cookie
    return checked_headers(typed)
