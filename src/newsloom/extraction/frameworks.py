"""Decodes the data that Next.js and Nuxt send with a page."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from turbohtml import Element

_FLIGHT_CHUNK = re.compile(r'__next_f\.push\(\[\s*1\s*,\s*(?=")')
# A row is an id, and then either a text with its length in bytes, or a line of JSON.
_FLIGHT_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),|([^\n]*)\n?)")
_FLIGHT_REFERENCE = re.compile(r"\$L?([0-9a-f]+)")
_TAG_NAME = re.compile(r"[a-z][a-z0-9]*")
_KEPT_PROPERTIES = ("href", "src", "alt", "width", "height")
_SCRIPT_PROPERTY = re.compile(r'[{,](\w{1,30}):("(?:[^"\\]|\\.)*+")')
# An article's field is at most a list of objects with a name. The limits also end cycles.
_MAX_NUXT_DEPTH = 3
_MAX_NUXT_ITEMS = 8
_MAX_NUXT_KEYS = 200
_DECODER = json.JSONDecoder(strict=False)


def flight_rows(scripts: Sequence[Element]) -> dict[str, Any]:
    """The rows of React's flight data, as Next.js sends it, by their ids."""
    chunks = []
    for script in scripts:
        text = script.text
        start = _FLIGHT_CHUNK.search(text)
        if start:
            chunks.append(_json_at(text, start.end()) or "")
    data = "".join(chunks).encode(errors="ignore")
    rows: dict[str, Any] = {}
    position = 0
    while row := _FLIGHT_ROW.match(data, position):
        position = row.end()
        if row[2]:
            position += int(row[2], 16)
            rows[row[1].decode()] = data[row.end() : position].decode(errors="ignore")
        else:
            rows[row[1].decode()] = _json_at(row[3].decode(errors="ignore"))
    return rows


def flight_text(value: Any, rows: dict[str, Any]) -> Any:
    """A long text is a row of its own, and is referred to where it belongs. Any other value is given as it is."""
    reference = _FLIGHT_REFERENCE.fullmatch(value) if isinstance(value, str) else None
    if reference and isinstance(rows.get(reference[1]), str):
        return rows[reference[1]]
    return value


def flight_html(rows: dict[str, Any]) -> str:
    """The markup that the rows describe. Each row is written once, where it is first referred to."""
    unwritten = dict(rows)
    parts = []
    # A row that nothing refers to may still be the article, as a text that a component would be given.
    for name in sorted(rows, key=lambda name: (isinstance(rows[name], str), len(name), name)):
        row = unwritten.pop(name, None)
        try:
            markup = row if isinstance(row, str) else _markup(row, unwritten)
        except RecursionError:
            continue
        parts.append(f"<div>{markup}</div>")
    return "".join(parts)


def _markup(node: Any, unwritten: dict[str, Any]) -> str:
    if isinstance(node, str):
        reference = _FLIGHT_REFERENCE.fullmatch(node)
        if reference:
            row = unwritten.pop(reference[1], None)
            return escape(row) if isinstance(row, str) else _markup(row, unwritten)
        # A text's own first dollar sign is doubled. A single one marks a value such as `$undefined`.
        is_marker = node.startswith("$") and not node.startswith("$$")
        return "" if is_marker else escape(node.removeprefix("$"))
    match node:
        case ["$", str(tag), _, dict(properties), *_]:
            return _element_markup(tag, properties, unwritten)
        case list():
            return "".join(_markup(child, unwritten) for child in node)
        case bool():
            return ""
        case int() | float():
            return str(node)
    return ""


def _element_markup(tag: str, properties: dict[str, Any], unwritten: dict[str, Any]) -> str:
    inner = _markup(properties.get("children"), unwritten)
    match properties.get("dangerouslySetInnerHTML"):
        case {"__html": str(html)}:
            inner = flight_text(html, unwritten)
            unwritten.pop(html.removeprefix("$"), None)
    if not _TAG_NAME.fullmatch(tag):
        return inner
    attributes = "".join(
        f' {name}="{escape(str(properties[name]))}"' for name in _KEPT_PROPERTIES if name in properties
    )
    return f"<{tag}{attributes}>{inner}</{tag}>"


def nuxt_objects(script: str) -> Iterator[dict[str, Any]]:
    """The objects of Nuxt 3's payload: a flat array, in which a value is the index of another."""
    values = _json_at(script.strip())
    if not isinstance(values, list):
        return
    for value in values:
        if isinstance(value, dict) and len(value) <= _MAX_NUXT_KEYS:
            yield {key: _nuxt_value(index, values, _MAX_NUXT_DEPTH) for key, index in value.items()}


def _nuxt_value(index: Any, values: list[Any], depth: int) -> Any:
    if not depth or type(index) is not int or not 0 <= index < len(values):
        return None
    value = values[index]
    match value:
        case ["Date", str(time)]:
            return time
        case list():
            return [_nuxt_value(item, values, depth - 1) for item in value[:_MAX_NUXT_ITEMS]]
        case dict():
            names = ("name", "rendered", "html", "text")
            return {name: _nuxt_value(value[name], values, depth - 1) for name in names if name in value}
    return value


def script_objects(script: str) -> Iterator[dict[str, Any]]:
    """The string properties in Nuxt 2's state, which is code. An object is taken to end at the next brace."""
    item: dict[str, Any] = {}
    end = 0
    for found in _SCRIPT_PROPERTY.finditer(script):
        between = script[end : found.start() + 1]
        if "{" in between or "}" in between:
            yield item
            item = {}
        item[found[1]] = _json_at(found[2])
        end = found.end()
    yield item


def _json_at(text: str, start: int = 0) -> Any:
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None
