"""What the links network reads of each URL that a page links to. Each feature is named where it is computed."""

from __future__ import annotations

import re
from dataclasses import dataclass

import cython
import numpy as np

from newsloom.page.anchors import Anchors
from newsloom.page.arrays import Floats, Ints, distinct
from newsloom.page.loops.columns import Columns, log_counts
from newsloom.page.tokens import TOKEN_BUCKETS
from newsloom.page.words import Char, Words, split_words
from newsloom.urls import host_of, page_step, site_of, url_pattern

if cython.compiled:
    IntView = cython.typedef(cython.Py_ssize_t[::1])
    HashView = cython.typedef(cython.uint[::1])
    FloatView = cython.typedef(cython.float[::1])
    TokenTable = cython.typedef(cython.int[:, ::1])
else:
    from newsloom.page.arrays import FloatView, HashView, IntView, TokenTable

_DATE = re.compile(r"(?:19|20)(?<!\d\d\d)\d\d[-/_]?[01]\d([-/_]?[0-3]\d)?")
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_MAX_PAGE_MARK_CHARS = cython.declare(cython.int, 30)
"""Room for a page number with its word and a variant's suffix, as in /current_page_index/123/print."""
_MAX_PAGE_DIGITS = cython.declare(cython.int, 3)
"""A longer number in a path is a year or an id."""

_TOKEN_MASK = cython.declare(cython.uint, TOKEN_BUCKETS - 1)
_FIRST_WORD_SLOTS = cython.declare(cython.int, 5)
_LAST_WORD_SLOTS = cython.declare(cython.int, 3)
# Added to a word's hash, a salt keeps it apart from the same word in the text or in another part of the URL.
_OPENING_SALT = cython.declare(cython.uint, 11)
_CLOSING_SALT = cython.declare(cython.uint, 12)
_HOST_SALT = cython.declare(cython.uint, 13)
_PATTERN_SALT = cython.declare(cython.uint, 14)


@dataclass(frozen=True)
class UrlFeatures:
    """A row for each of the page's distinct URLs."""

    columns: Columns
    tokens: Ints
    patterns: Ints
    """URLs with the same pattern share a number. That of the page's own URL is 0."""


@dataclass(frozen=True)
class _Parts:
    """The parts of each URL."""

    urls: list[str]
    hosts: list[str]
    paths: list[str]
    """With the query."""
    folders: list[str]
    """The path without its query, an index file and a closing slash."""


def describe_urls(anchors: Anchors, page_url: str) -> UrlFeatures:
    """The features of the URLs that the page at `page_url` links to."""
    parts = _split_urls(anchors.urls, anchors.hosts)
    patterns, pattern_numbers = distinct([url_pattern(page_url), *_patterns(parts)])
    pattern_of_url = pattern_numbers[1:]
    path_words = split_words(parts.paths)

    columns = Columns(len(anchors.urls))
    _add_relations(columns, parts, page_url, anchors.on_site.tolist())
    _add_counts(columns, parts, path_words, page_url, pattern_of_url, anchors)
    flags = np.column_stack([anchors.on_site, pattern_of_url == 0, np.ones(len(anchors.urls))])
    columns.extend(["is_on_site", "has_page_pattern", "is_link"], flags)
    return UrlFeatures(columns, _url_tokens(parts, path_words, patterns, pattern_of_url), pattern_of_url)


def _split_urls(urls: list[str], hosts: list[str]) -> _Parts:
    paths = []
    folders = []
    for url in urls:
        path: str = _path_of(url)
        paths.append(path)
        folders.append(_folder_of(path))
    return _Parts(urls, hosts, paths, folders)


@cython.cfunc
def _path_of(url: str) -> str:
    slash: cython.Py_ssize_t = url.find("/", url.find("//") + 2)
    if slash < 0:
        return "/"
    return url[slash:]


@cython.cfunc
def _folder_of(path: str) -> str:
    folder: str = path.partition("?")[0]
    if "index." in folder or "default." in folder:
        folder = _INDEX_FILE.sub("", folder)
    return folder.rstrip("/")


def _patterns(parts: _Parts) -> list[str]:
    """The pattern of each URL. Finding one is slow, so URLs that differ only in their digits share the work."""
    urls: list[str] = parts.urls
    hosts: list[str] = parts.hosts
    paths: list[str] = parts.paths
    known: dict[tuple[str, bytes], str] = {}
    patterns = []
    for row in range(len(urls)):
        path: str = paths[row]
        key = (hosts[row], path.encode().translate(_DIGITS_AS_ZEROS))
        if key not in known:
            known[key] = url_pattern(urls[row])
        patterns.append(known[key])
    return patterns


def _add_relations(columns: Columns, parts: _Parts, page_url: str, on_site: list[bool]) -> None:
    """How each URL stands to the page's own and to the others. The caps and divisors bring a feature to 0 to 2."""
    is_on_host: FloatView = columns.add("is_on_host")
    is_on_main_host: FloatView = columns.add("is_on_main_host")
    is_page_itself: FloatView = columns.add("is_page_itself")
    is_home: FloatView = columns.add("is_home")
    has_query: FloatView = columns.add("has_query")
    ends_with_slash: FloatView = columns.add("ends_with_slash")
    is_above_another: FloatView = columns.add("is_above_another_url")
    has_month: FloatView = columns.add("has_month")
    has_day: FloatView = columns.add("has_day")
    is_next_page: FloatView = columns.add("is_next_page")
    is_further_page: FloatView = columns.add("is_further_page")
    is_earlier_page: FloatView = columns.add("is_earlier_page")
    shared_path: FloatView = columns.add("share_of_page_path")
    depth: FloatView = columns.add("folder_depth")
    parameters: FloatView = columns.add("parameters")
    longest_number: FloatView = columns.add("longest_number")

    urls: list[str] = parts.urls
    hosts: list[str] = parts.hosts
    paths: list[str] = parts.paths
    folders: list[str] = parts.folders
    page_host = host_of(page_url)
    page_path: str = _path_of(page_url)
    page_folder: str = _folder_of(page_path)
    page_segments = _segments(page_path)
    top_folder: str = page_path.strip("/").partition("/")[0]
    main_hosts = {host for host in set(hosts) if host.removeprefix("www.") == site_of(f"//{host}")}
    ancestors = _ancestors(hosts, folders)

    for row in range(len(urls)):
        host: str = hosts[row]
        path: str = paths[row]
        folder: str = folders[row]
        is_on_host[row] = host == page_host
        is_on_main_host[row] = host in main_hosts
        is_page_itself[row] = urls[row] == page_url
        is_home[row] = not folder
        has_query[row] = "?" in path
        ends_with_slash[row] = path.endswith("/")
        is_above_another[row] = host + folder in ancestors
        depth[row] = min(folder.count("/"), 6) / 3
        parameters[row] = min(path.count("="), 4) / 2

        digits = _longest_number(path)
        longest_number[row] = min(digits, 12) / 6
        date = _DATE.search(path) if digits >= 4 else None
        if date:
            has_month[row] = True
            has_day[row] = date[1] is not None

        if on_site[row] and _may_be_page_of(folder, page_folder):
            step: cython.int = page_step(page_url, urls[row]) or 0
            is_next_page[row] = step == 1
            is_further_page[row] = step > 1
            is_earlier_page[row] = step < 0

        if host == page_host:
            shared_chars: cython.double = 1
            if top_folder and top_folder in path:
                shared_chars = _shared_chars(_segments(path), page_segments)
            shared_path[row] = shared_chars / len(page_path)


@cython.cfunc
def _may_be_page_of(folder: str, page_folder: str) -> cython.bint:
    """Whether the folders differ by so little that it may be a page number. This spares most links `page_step`."""
    if len(folder) > len(page_folder) + _MAX_PAGE_MARK_CHARS:
        return False
    digits: cython.int = 0
    for place in range(len(folder)):
        digits = digits + 1 if "0" <= folder[place] <= "9" else 0
        if digits > _MAX_PAGE_DIGITS and folder[place - _MAX_PAGE_DIGITS : place + 1] not in page_folder:
            return False
    return True


def _ancestors(hosts: list[str], folders: list[str]) -> set[str]:
    """Every host and folder that has one of these folders below it."""
    ancestors: set[str] = set()
    for row in range(len(hosts)):
        place: str = hosts[row] + folders[row]
        while "/" in place:
            place = place[: place.rfind("/")]
            if place in ancestors:
                break
            ancestors.add(place)
    return ancestors


@cython.cfunc
def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment and segment != "."]


@cython.cfunc
def _shared_chars(one: list[str], other: list[str]) -> cython.Py_ssize_t:
    """The length of the path that both lists of segments begin with, which is at least `/`."""
    chars: cython.Py_ssize_t = 0
    for place in range(min(len(one), len(other))):
        if one[place] != other[place]:
            break
        chars += len("/") + len(one[place])
    return max(chars, 1)


@cython.cfunc
def _longest_number(path: str) -> cython.int:
    """The most digits that stand together."""
    longest: cython.int = 0
    digits: cython.int = 0
    for char in path:
        if "0" <= char <= "9":
            digits += 1
            longest = max(longest, digits)
        else:
            digits = 0
    return longest


def _add_counts(
    columns: Columns, parts: _Parts, path_words: Words, page_url: str, pattern_of_url: Ints, anchors: Anchors
) -> None:
    """What each path and its last segment are made of, and how common the URL and its pattern are on the page."""
    name_words = split_words([folder.rpartition("/")[2] for folder in parts.folders])
    page_path: str = _path_of(page_url)
    counts = {
        "path_chars": path_words.char_counts.sum(axis=1) + 1,
        "path_words": np.diff(path_words.offsets),
        "path_digits": path_words.char_counts[:, Char.DIGIT],
        "path_dashes": path_words.char_counts[:, Char.DASH],
        "path_stops": path_words.char_counts[:, Char.STOP],
        "path_capitals": path_words.char_counts[:, Char.UPPER],
        "name_chars": name_words.char_counts.sum(axis=1) + 1,
        "name_words": np.diff(name_words.offsets),
        "name_digits": name_words.char_counts[:, Char.DIGIT],
        "name_dashes": name_words.char_counts[:, Char.DASH],
        "name_stops": name_words.char_counts[:, Char.STOP],
        "name_small_letters": name_words.char_counts[:, Char.LOWER],
        "urls_of_pattern": np.bincount(pattern_of_url).take(pattern_of_url),
        "links_to_url": np.bincount(anchors.targets),
        "page_path_size": np.full(len(parts.urls), page_path.count("/") + len(page_path) // 10),
    }
    table: Floats = np.array(list(counts.values()), np.float32)
    columns.extend(counts, log_counts(table).T)


def _url_tokens(parts: _Parts, path_words: Words, patterns: list[str], pattern_of_url: Ints) -> Ints:
    """The path's first and last words, the host's first word, and the outline of the URL's pattern."""
    host_slot = _FIRST_WORD_SLOTS + _LAST_WORD_SLOTS
    pattern_slot = host_slot + 1
    table = np.zeros((len(parts.urls), pattern_slot + 1), np.int32)
    tokens: TokenTable = table.data
    hashes: HashView = path_words.hashes.data
    offsets: IntView = path_words.offsets.data
    for row in range(len(offsets) - 1):
        first = offsets[row]
        after = offsets[row + 1]
        for word in range(first, min(after, first + _FIRST_WORD_SLOTS)):
            tokens[row, word - first] = (hashes[word] + _OPENING_SALT) & _TOKEN_MASK
        for word in range(max(first, after - _LAST_WORD_SLOTS), after):
            tokens[row, host_slot + word - after] = (hashes[word] + _CLOSING_SALT) & _TOKEN_MASK

    hosts, host_of_url = distinct(parts.hosts)
    host_words = split_words(hosts)
    host_tokens = np.where(np.diff(host_words.offsets) > 0, _next_word_tokens(host_words, _HOST_SALT), 0)
    table[:, host_slot] = host_tokens.take(host_of_url)

    # With letters for its slashes and slugs, a pattern's path reads as one word up to its first number.
    outlines = [pattern.partition("/")[2].replace("/", "s").replace("*", "x") for pattern in patterns]
    table[:, pattern_slot] = _next_word_tokens(split_words(outlines), _PATTERN_SALT).take(pattern_of_url)
    return table


def _next_word_tokens(words: Words, salt: cython.uint) -> Ints:
    """The token of each string's first word. A string without words gets that of a neighbour."""
    starts = words.offsets[:-1]
    if not len(words.hashes):
        return np.full(len(starts), salt)
    tokens: Ints = (words.hashes.take(starts, mode="clip") + salt) & _TOKEN_MASK
    return tokens
