"""The JSON-LD objects that a page's scripts hold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import orjson
from turbohtml import Element

Json = dict[str, Any]

_ARTICLE_TYPE = re.compile(r"Article|Posting|Report")
_MAX_NAMES = 8
"""Each name may be looked up among all the objects, so a long list would take quadratic time."""


def read_objects(scripts: Sequence[Element]) -> list[Json]:
    """Each top-level object, followed by those of its `@graph` and its `mainEntity`. Broken JSON is left out."""
    objects = []
    for script in scripts:
        if script.attr("type") != "application/ld+json":
            continue
        # Raw line breaks inside strings are the commonest way in which JSON-LD is broken.
        text = script.text.replace("\n", " ").replace("\r", " ").replace("\t", " ")
        try:
            data = orjson.loads(text)
        except orjson.JSONDecodeError:
            continue
        for item in as_list(data):
            if isinstance(item, dict):
                candidates = [item, *as_list(item.get("@graph")), item.get("mainEntity")]
                objects += [candidate for candidate in candidates if isinstance(candidate, dict)]
    return objects


def article_among(objects: Sequence[Json]) -> Json:
    """The first object that is typed as an article, or else has a date of publication; an empty one if none is."""
    for item in objects:
        if _ARTICLE_TYPE.search(str(item.get("@type"))):
            return item
    for item in objects:
        if "datePublished" in item:
            return item
    return {}


def as_list(value: object) -> list[Any]:
    """Any property may hold one value or a list of them."""
    return value if isinstance(value, list) else [value]


def names_in(value: object, objects: Sequence[Json] = ()) -> list[str]:
    """A property's strings, and the names of its objects. An object may refer to one of `objects` by its `@id`."""
    names = []
    for item in as_list(value)[:_MAX_NAMES]:
        if isinstance(item, dict):
            item = item.get("name") or _referred(item, objects).get("name")
        names += [name for name in as_list(item) if isinstance(name, str)]
    return names


def type_of(value: object) -> str:
    """The `@type` of a property's first object, or "" if it has none."""
    items = as_list(value)
    if items and isinstance(items[0], dict):
        return str(items[0].get("@type", ""))
    return ""


def _referred(reference: Json, objects: Sequence[Json]) -> Json:
    if "@id" in reference:
        for item in objects:
            if item.get("@id") == reference["@id"]:
                return item
    return {}
