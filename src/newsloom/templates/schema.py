"""A site's template: for each of its layouts, a tag frame and CSS selectors. `docs/templates.md` has the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from turbohtml import Element, SelectorSyntaxError

from newsloom.errors import InputError
from newsloom.extraction.selection import FIELDS as FIELDS
from newsloom.templates.frames import Frame, frame_selectors
from newsloom.text.encoding import decode

FORMAT = 1
FACT_MARK = "@"
"""Begins the name of a piece of metadata where a selector would stand, as in `@article:published_time`."""

Selectors = tuple[str, ...]

_LISTS = ("body", "leave_out", "leave_out_text", "pictures", "context", "required")
_KEYS = {*FIELDS, *_LISTS, "frame", "known_parts", "most_bodies", "confidence"}


@dataclass(frozen=True)
class Layout:
    body: Selectors
    fields: Mapping[str, Selectors] = field(default_factory=dict)
    """Tried in order. A field with no selector is known to be absent; one with no entry stays with the network."""
    leave_out: Selectors = ()
    leave_out_text: tuple[str, ...] = ()
    """Whole lines or, with a closing *, their beginnings."""
    pictures: Selectors = ()
    """Those outside the body, or in a part that is left out."""
    context: Selectors = ()
    """What else the network must see, to find the fields that stay with it."""
    frame: Frame = field(default_factory=dict)
    required: tuple[str, ...] = ()
    known_parts: Selectors | None = None
    """The boxes that are known in and beside the body. The network judges any other. None takes them all as known."""
    most_bodies: int | None = None
    """A list page has the first body selector once for each story."""
    confidence: float = 1.0

    @property
    def is_learned(self) -> bool:
        return self.known_parts is not None

    @cached_property
    def frame_selectors(self) -> Selectors:
        return tuple(frame_selectors(self.frame))

    def to_dict(self) -> dict[str, Any]:
        told = {
            **{name: list(self.fields[name]) or None for name in FIELDS if name in self.fields},
            **{name: list(values) for name in _LISTS if (values := getattr(self, name))},
        }
        checks = {
            "known_parts": self.known_parts and list(self.known_parts),
            "most_bodies": self.most_bodies,
            "confidence": self.confidence,
            "frame": self.frame or None,
        }
        return told | {name: [] if value == () else value for name, value in checks.items() if value is not None}

    @classmethod
    def from_dict(cls, data: object) -> Layout:
        if not isinstance(data, dict) or not data.get("body"):
            raise InputError("each layout must be an object with a 'body' selector")
        if unknown := sorted(data.keys() - _KEYS):
            raise InputError(
                "a layout has the unknown key {value!r}; the keys are {other_value}",
                value=unknown[0],
                other_value=", ".join(sorted(_KEYS)),
            )
        layout = cls(
            fields={name: _strings(data, name) for name in FIELDS if name in data},
            frame=data.get("frame") or {},
            known_parts=None if data.get("known_parts") is None else _strings(data, "known_parts"),
            most_bodies=_number(data, "most_bodies", int, None, most=10**6),
            confidence=_number(data, "confidence", int | float, 1.0, most=1),
            **{name: _strings(data, name) for name in _LISTS},
        )
        if unknown := sorted(set(layout.required) - layout.fields.keys()):
            raise InputError("'required' names {value!r}, for which the layout has no selector", value=unknown[0])
        shown = [each for selectors in layout.fields.values() for each in selectors if not each.startswith(FACT_MARK)]
        parts = [*layout.body, *layout.leave_out, *layout.pictures, *layout.context, *(layout.known_parts or ())]
        for selector in [*shown, *parts, *layout.frame_selectors]:
            try:
                Element("p").matches(selector)
            except (SelectorSyntaxError, RecursionError) as error:
                raise InputError(str(error)) from error
        return layout


@dataclass(frozen=True)
class Template:
    layouts: tuple[Layout, ...]
    site: str | None = None
    version: int | None = field(default=None, compare=False)
    """Its number in the store that it was read from."""

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "site": self.site, "layouts": [layout.to_dict() for layout in self.layouts]}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(f"{self.to_json()}\n", "utf-8")

    @classmethod
    def from_dict(cls, data: object) -> Template:
        if not isinstance(data, dict) or not isinstance(data.get("layouts"), list) or not data["layouts"]:
            raise InputError("a template must be a JSON object with a list of 'layouts'")
        if data.get("format", FORMAT) != FORMAT:
            raise InputError(
                "the template has format {value!r}; this release reads {format}, so upgrade it",
                value=data["format"],
                format=FORMAT,
            )
        if not isinstance(site := data.get("site"), str | None):
            raise InputError("'site' must be a text")
        return cls(tuple(map(Layout.from_dict, data["layouts"])), site)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Template:
        try:
            return cls.from_dict(json.loads(decode(Path(path).read_bytes())))
        except OSError as error:
            raise InputError("cannot read {path}: {cause}", path=path, cause=error.strerror) from error
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError("{path} is not valid JSON: {cause}", path=path, cause=error) from error
        except InputError as error:
            raise InputError("{path}: {cause}", path=path, cause=error) from error


def _strings(data: dict[str, Any], key: str) -> tuple[str, ...]:
    value = data.get(key)
    values = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each.strip() for each in values):
        raise InputError("{key!r} must be a text or a list of texts", key=key)
    return tuple(each.replace("\xa0", " ").strip() for each in values)


def _number(data: dict[str, Any], key: str, kind: Any, default: float | None, *, most: int) -> Any:
    if (value := data.get(key)) is not None and not (isinstance(value, kind) and 0 <= value <= most):
        raise InputError(
            "{key!r} must be a {value}number from 0 to {most}", key=key, value="whole " * (kind is int), most=most
        )
    return default if value is None else value
