"""Web addresses: resolving them, and telling which are the same page, the same site or the same kind."""

from __future__ import annotations

import re
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

import ada_url

from newsloom.errors import InputError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

MAX_URL_CHARS = 2000

_TYPED_SCHEME = re.compile(r"(https?)[:：](?://?|(?!\d))", re.IGNORECASE)
"""With one slash or none, as browsers take it, or the colon of a Chinese keyboard."""
_NO_HOST = re.compile(r"[/.\\]|[^/?#]*:[/\\]")
"""A file's path, or another scheme."""
_TRACKING = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|spm|scm|ocid|cmpid|smid|ito|ns_\w+|at_\w+"
    r"|wt[._]\w+|pk_\w+|mtm_\w+|xtor|ref|ref_src|referrer|share|isappinstalled|replytocom|from=[a-z]\w*"
    r"|phpsessid|jsessionid|aspsessionid\w*|session_?id|sessid|cfid|cftoken|sid=[0-9a-f]{24,})(?:=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/?]*|/\(S\(\w+\)\)", re.IGNORECASE)
_VARIANT_HOST = re.compile(r"^(?:www\d?|m|mobile|wap|3g|amp)\.(?=.*\.)")
_VARIANT_PATH = re.compile(
    r"^/(?:amp|print)(?=/.)|(?<=.)/(?:amp|print)/?$|\.amp(?=\.html?$|$)|/index\.(?:s?html?|php)$"
)
_VARIANT_QUERY = re.compile(r"(?:amp|print)(?:=(?:1|true|yes)?)?$|\w+=(?:amp|print)$", re.IGNORECASE)
_PAGE_WORD = r"(?:(?:cur|current)?_?page(?:d|_?num|_?no|_?index)?|pagina|seite|oldal|pg|pn|p|cp)"
_PAGE_MARKS = (
    re.compile(rf"[?&]{_PAGE_WORD}=(\d{{1,4}})(?=&|$)", re.IGNORECASE),
    re.compile(
        rf"(?:[-_/,.]{_PAGE_WORD}[-_/]?|[-_/,]|(?<=index))(\d{{1,3}})" r"(?=(?:\.[a-z]{2,5})?(?:\?|$))", re.IGNORECASE
    ),
)
_SHORT_NUMBER = re.compile(r"\d(?<!\d\d)\d{0,2}(?:[./;]\D{0,20})?(?:[?&;]|$)")
_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?|jsp)(?=\?|$)")
_SLUG = re.compile(r"(?<![^/.])[^-_%+/.]*+[-_%+][^-_%+/.]*+[-_%+][^/.]*")
_CODE = re.compile(r"(?<![^/_-])(?=[a-zA-Z\d]{7})(?=[a-z]*[A-Z]|[a-zA-Z]*\d+[a-zA-Z]+\d)(?=[a-zA-Z]*\d)[a-zA-Z\d]{7,}")
"""An id such as 7qjf6opf9IT."""
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/_]?(0[1-9]|1[0-2])[-/_]?(0[1-9]|[12]\d|3[01])(?!\d)")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d]+")


def resolve(href: str, base: str | None = None) -> str | None:
    """The absolute http(s) address that a browser would go to, without its fragment; None if there is none."""
    if len(href) > MAX_URL_CHARS:
        return None
    try:
        url = ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None
    # A name and password would be stored and exported with every address made from this one.
    is_plain = url.startswith(("http://", "https://")) and not ("@" in url and "@" in origin_of(url))
    url = url.partition("#")[0]
    return url if is_plain and len(url) <= MAX_URL_CHARS else None


def parse_user_url(text: str) -> str:
    """An address as a person gives it: perhaps without a scheme, in capitals or with spaces around it."""
    typed = str(text).strip()
    scheme = _TYPED_SCHEME.match(typed)
    rest = typed[scheme.end() :] if scheme else typed.removeprefix("//")
    absolute = f"{scheme[1] if scheme else 'https'}://{rest}"
    if "@" in origin_of(absolute):
        raise InputError("this is not a web address that can be used: it holds a user name or password")
    if (url := resolve(absolute)) is None or _NO_HOST.match(rest):
        raise InputError("{value!r} is not a web address; give one such as https://example.org/", value=typed[:200])
    return url


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """The host of a resolved address, without its port."""
    host = url.split("/", 3)[2]
    return host if host.endswith("]") else host.rpartition(":")[0] or host


def site_of(url: str) -> str:
    """The registrable domain, or the host where there is none."""
    return _site_of_host(host_of(url))


@lru_cache(maxsize=4096)
def _site_of_host(host: str) -> str:
    numeric = host.endswith("]") or host.rpartition(".")[2].isdigit()
    return host if numeric else _public_suffixes("xn--" in host).privatesuffix(host) or host


@cache
def _public_suffixes(with_punycode: bool) -> PublicSuffixList:
    """Encoding the list's international names takes most of the time of reading it."""
    from publicsuffixlist import PublicSuffixList  # reading the list takes longer than reading a page

    return PublicSuffixList(accept_encoded_idn=with_punycode)


def without_tracking(url: str) -> str:
    """The address less the parameters that count visitors or name a session."""
    path, _, query = _SESSION_IN_PATH.sub("", url).partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{path}?{kept}" if kept else path


def url_key(url: str) -> str:
    """What all addresses of one page share, across scheme, www, tracking, and AMP, print and mobile variants."""
    address, _, query = without_tracking(url).partition("?")
    host, slash, path = address.partition("://")[2].partition("/")
    path = _VARIANT_PATH.sub("", slash + path).rstrip("/")
    kept = "&".join(sorted(pair for pair in query.split("&") if pair and not _VARIANT_QUERY.match(pair)))
    key = _VARIANT_HOST.sub("", host) + path + (f"?{kept}" if kept else "")
    return re.sub(r"(?:%[0-9a-fA-F]{2})+", _decoded, key) if "%" in key else key


def _decoded(escapes: re.Match[str]) -> str:
    """Escapes that are not printable UTF-8, such as GBK, stay as they are, so that they stay distinct."""
    text = unquote(escapes[0], errors="surrogateescape")
    return text if text.isprintable() else escapes[0].upper()


def is_home(url: str) -> bool:
    return set(url_key(url)).isdisjoint("/?")


def url_pattern(url: str) -> str:
    """The address with its numbers and slugs blanked: what links of one kind on a site have in common."""
    address, _, query = url.partition("://")[2].partition("?")
    host, _, path = address.partition("/")
    first, slash, rest = _CODE.sub("0", _SLUG.sub("*", path[:300])).partition("/")
    path = first + slash + _WORD.sub("w", rest) if rest.strip("/") else _WORD.sub("w", first) + slash
    names = query and "&".join(pair.partition("=")[0] for pair in query.split("&"))
    return f"{host}/{_DIGITS.sub('0', path)}?{names}"


def page_step(url: str, other: str) -> int | None:
    """How many pages further `other` is than `url` in one story or list; None if they are no such pair."""
    own = _page_readings(url)
    # Reading an address is slow, and most links have no page number.
    if len(own) == 1 and not (_SHORT_NUMBER.search(other) or ("?" in other and _PAGE_MARKS[0].search(other))):
        return None
    steps = [number - own[stem] for stem, number in _page_readings(other).items() if stem in own]
    return next((step for step in steps if step), None)


def has_page_number(url: str) -> bool:
    return max(_page_readings(url).values()) > 1


def day_in(url: str) -> date | None:
    """The day that the address spells, as in /2024/05/14/ or /20240514/."""
    found = _DAY.search(url)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def is_later_page(url: str, first: str) -> bool:
    """Whether `url` is the address `first` with a page number added."""
    return _page_readings(url).get(next(iter(_page_readings(first))), 0) > 1


@lru_cache(maxsize=64)
def _page_readings(url: str) -> dict[str, int]:
    """Each way to read an address as a stem and a page number. The first is the whole address, as page 1."""
    key = url_key(url)
    readings = {_stem(key): 1}
    for mark in _PAGE_MARKS:
        if found := mark.search(key):
            readings.setdefault(_stem(key[: found.start()] + key[found.end() :]), int(found[1]))
    return readings


def _stem(key: str) -> str:
    return _EXTENSION.sub("", key.replace("&", "?")).removesuffix("/index")
