"""Makes absolute URLs from links and from what users type, and takes them apart."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import ada_url

from newsloom.errors import InputError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_URL_CHARS = 2000
"""A longer URL would not fit into a PostgreSQL index, and the sitemaps protocol allows hardly more."""

# With one slash or none, as browsers take it, or with the colon of a Chinese keyboard.
_TYPED_SCHEME = re.compile(r"(https?)[:：](?://?|(?!\d))", re.IGNORECASE)
_PATH_OR_OTHER_SCHEME = re.compile(r"[/.\\]|[^/?#]*:[/\\]")


def resolve(href: str, base: str | None = None) -> str | None:
    """The absolute http(s) URL that a browser would go to, without its fragment; None if there is none."""
    if len(href) > MAX_URL_CHARS:
        return None
    try:
        url = ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None
    url = url.partition("#")[0]
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_CHARS:
        return None
    # A name and password would be stored and exported with every URL that is made from this one.
    if "@" in url and "@" in origin_of(url):
        return None
    return url


def parse_user_url(text: str) -> str:
    """A URL as a person gives it: perhaps without a scheme, in capitals or with spaces around it."""
    typed = str(text).strip()
    scheme = "https"
    rest = typed.removeprefix("//")
    if typed_scheme := _TYPED_SCHEME.match(typed):
        scheme = typed_scheme[1]
        rest = typed[typed_scheme.end() :]
    absolute = f"{scheme}://{rest}"
    if "@" in origin_of(absolute):
        raise InputError("this is not a web address that can be used: it holds a user name or password")
    url = resolve(absolute)
    if url is None or _PATH_OR_OTHER_SCHEME.match(rest):
        raise InputError("{typed!r} is not a web address; give one such as https://example.org/", typed=typed[:200])
    return url


def origin_of(url: str) -> str:
    """The scheme, host and port."""
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """The host of a resolved URL, without its port."""
    host = url.split("/", 3)[2]
    if host.endswith("]"):
        return host
    return host.rpartition(":")[0] or host


def site_of(url: str) -> str:
    """The registrable domain, or the host where there is none."""
    return site_of_host(host_of(url))


@lru_cache(maxsize=4096)
def site_of_host(host: str) -> str:
    is_ip_address = host.endswith("]") or host.rpartition(".")[2].isdigit()
    if is_ip_address:
        return host
    return _public_suffixes(with_punycode="xn--" in host).privatesuffix(host) or host


@cache
def _public_suffixes(*, with_punycode: bool) -> PublicSuffixList:
    """Encoding the list's international names takes most of the time of reading it."""
    from publicsuffixlist import PublicSuffixList  # reading the list takes longer than reading a page

    return PublicSuffixList(accept_encoded_idn=with_punycode)
