"""A URL's key, which all URLs of one page share. The store holds keys, so a change here needs a migration."""

from __future__ import annotations

import re
from collections.abc import Collection
from urllib.parse import unquote

# Only names that belong to one analytics product or web framework, which no site would use for an article's id.
_TRACKING = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|spm|scm|ocid|cmpid|smid|xtor|ref_src|mtm_\w+"
    r"|(?:ns|at|pk)_(?:campaign|medium|source|mchannel|linkname|kwd)|wt[._]mc\w*|isappinstalled|replytocom"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken)(?:=|$)",
    re.IGNORECASE,
)
# These mostly count visitors or name a session, but on some sites they name the article.
_DOUBTFUL = re.compile(r"ref|referrer|share|from|ito|sid|sessid|session_?id|(?:ns|at|pk|wt)[._]\w+", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/?]*|/\(S\(\w+\)\)", re.IGNORECASE)
_VARIANT_HOST = re.compile(r"^(?:www\d?|m|mobile|wap|3g|amp)\.(?=.*\.)")
_VARIANT_PATH = re.compile(
    r"^/(?:amp|print)(?=/.)|(?<=.)/(?:amp|print)/?$|\.amp(?=\.html?$|$)|/index\.(?:s?html?|php)$"
)
_VARIANT_QUERY = re.compile(r"(?:amp|print)(?:=(?:1|true|yes)?)?$|\w+=(?:amp|print)$", re.IGNORECASE)
_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+")


def without_tracking(url: str) -> str:
    """The URL less the parameters that surely only count visitors or name a session."""
    if ";" in url or "(" in url:
        url = _SESSION_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    path, pairs = _split_query(url)
    return _join_query(path, [pair for pair in pairs if not _TRACKING.match(pair)])


def url_key(url: str) -> str:
    """The same across scheme, www, tracking parameters, and AMP, print and mobile variants."""
    location, pairs = _split_query(without_tracking(url))
    host, slash, path = location.partition("://")[2].partition("/")
    path = slash + path
    # The test is far quicker than the pattern, and sitemaps hold URLs by the hundred thousand.
    if "amp" in path or "print" in path or "index" in path:
        path = _VARIANT_PATH.sub("", path)
    key = _VARIANT_HOST.sub("", host) + path.rstrip("/")
    if pairs:
        key = _join_query(key, sorted(pair for pair in pairs if not _VARIANT_QUERY.match(pair)))
    if "%" in key:
        key = _ESCAPES.sub(_decode_escapes, key)
    return key


def doubtful_parameters(url: str) -> dict[str, str]:
    """The parameters of a URL or key that probably change nothing, with their values."""
    parameters = (pair.partition("=") for pair in _split_query(url)[1])
    return {name: value for name, _, value in parameters if _DOUBTFUL.fullmatch(name)}


def without_parameters(url: str, names: Collection[str]) -> str:
    """A URL or key less the parameters with these names."""
    path, pairs = _split_query(url)
    return _join_query(path, [pair for pair in pairs if pair.partition("=")[0] not in names])


def loose_key(url: str) -> str:
    """The key without its doubtful parameters. URLs that share it are probably one page, which is only a guess."""
    key = url_key(url)
    if "?" not in key:
        return key
    return without_parameters(key, doubtful_parameters(key))


def is_home(url: str) -> bool:
    key = url_key(url)
    return "/" not in key and "?" not in key


def _split_query(url: str) -> tuple[str, list[str]]:
    path, _, query = url.partition("?")
    if not query:
        return path, []
    return path, [pair for pair in query.split("&") if pair]


def _join_query(path: str, pairs: list[str]) -> str:
    return f"{path}?{'&'.join(pairs)}" if pairs else path


def _decode_escapes(escapes: re.Match[str]) -> str:
    """Escapes that are not printable UTF-8, such as GBK, stay as they are, so that they stay distinct."""
    text = unquote(escapes[0], errors="surrogateescape")
    return text if text.isprintable() else escapes[0].upper()
