"""Makes absolute URLs from links and from what users type, and takes them apart."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import ada_url

from newsloom.errors import InputError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_URL_CHARS = 2000
"""A longer URL would not fit into a PostgreSQL index, and the sitemaps protocol allows hardly more."""

# With one slash or none, as browsers take it, or with the colon of a Chinese keyboard.
_TYPED_SCHEME = re.compile(r"(https?)[:：](?://?|(?!\d))", re.IGNORECASE)
_USER_AND_PASSWORD = re.compile(r"(?<=://)[^/]*@")
_PATH_OR_OTHER_SCHEME = re.compile(r"[/.\\]|[^/?#]*:[/\\]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
# Applications that run in the browser name their pages after "#/" or "#!/".
_ROUTE = re.compile(r"!?/\w")
# Four links in five are written so that the URL standard changes nothing in them: no dot segment, port, IP address,
# punycode or character to escape. Seeing that takes a quarter of the time of parsing them.
_PLAIN_ORIGIN = r"https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++"
_PLAIN_PATH = r"(?:/(?!\.|%2[eE])[\w.~%,;:=&+-]*+)++(?:\?[\w.~%,;:=&+/-]*+)?"
_PLAIN_LINK = re.compile(f"(?:({_PLAIN_ORIGIN})|(?!//)){_PLAIN_PATH}", re.ASCII)


class SchemelessUrl(str):
    """An https URL whose scheme the user left out, so that http may be tried if the site has no https."""

    __slots__ = ()

    @property
    def without_scheme(self) -> str:
        return self.removeprefix("https:")

    @property
    def with_http(self) -> str:
        return f"http:{self.without_scheme}"


def resolve(href: str, base: str | None = None) -> str | None:
    """The absolute http(s) URL that a browser would go to, or None. It has a fragment only if that is a route."""
    if len(href) > MAX_URL_CHARS:
        return None
    plain = _PLAIN_LINK.fullmatch(href)
    if plain and plain[1]:
        return href
    if plain and base and (origin := _origin_of_base(base)):
        return origin + href if len(origin) + len(href) <= MAX_URL_CHARS else None
    return _parsed(href, base)


@lru_cache(maxsize=16)
def _origin_of_base(base: str) -> str | None:
    home = _parsed("/", base)
    return home and origin_of(home)


def _parsed(href: str, base: str | None) -> str | None:
    try:
        url = ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None
    page, _, fragment = url.partition("#")
    if not (fragment and _ROUTE.match(fragment)):
        url = page
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_CHARS:
        return None
    # A name and password would be stored and exported with every URL that is made from this one.
    if "@" in url and "@" in origin_of(url):
        return None
    return url


def with_encoded_query(href: str, encoding: str) -> str:
    """A browser sends a link's query in the encoding of the page, though its path in UTF-8."""
    address, hash_mark, fragment = href.partition("#")
    path, question_mark, query = address.partition("?")

    def escaped(character: re.Match[str]) -> str:
        return quote(character[0].encode(encoding, "xmlcharrefreplace"), safe="")

    return path + question_mark + _NON_ASCII.sub(escaped, query) + hash_mark + fragment


def parse_start_url(text: str) -> str:
    """As `parse_user_url`, for a URL that is to be fetched. It remembers whether the scheme was left out."""
    url = parse_user_url(text)
    if isinstance(text, SchemelessUrl) or not _TYPED_SCHEME.match(str(text).strip()):
        return SchemelessUrl(url)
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
        shown = _USER_AND_PASSWORD.sub("", typed)[:200]
        raise InputError("{typed!r} is not a web address; give one such as https://example.org/", typed=shown)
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
    top_level_domain = host.rstrip(".").rpartition(".")[2].lower()
    return _public_suffixes(top_level_domain, with_punycode="xn--" in host).privatesuffix(host) or host


@lru_cache(maxsize=512)
def _public_suffixes(top_level_domain: str, *, with_punycode: bool) -> PublicSuffixList:
    """The rules under one top-level domain. Setting up all of them takes as long as reading several pages."""
    from publicsuffixlist import PublicSuffixList

    if top_level_domain.startswith("xn--"):
        with suppress(UnicodeError):
            top_level_domain = top_level_domain.encode().decode("idna")
    return PublicSuffixList(_suffix_rules().get(top_level_domain, []), accept_encoded_idn=with_punycode)


@cache
def _suffix_rules() -> dict[str, list[str]]:
    """The rules of the public suffix list, by their top-level domain."""
    from publicsuffixlist import PSLFILE

    rules = defaultdict(list)
    for line in Path(PSLFILE).read_text("utf-8").splitlines():
        if line and line[0] != "/":
            rules[line.rpartition(".")[2]].append(line)
    return rules
