"""A site's template: for each of its layouts, a tag frame and CSS selectors. `docs/templates.md` has the format."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from turbohtml import Element, SelectorSyntaxError

from newsloom.errors import InputError
from newsloom.extraction.selection import FIELDS as FIELDS
from newsloom.records import Evidence, Supplier
from newsloom.templates.frames import Frame, frame_selectors
from newsloom.templates.tally import Outcome, Tally
from newsloom.text.encoding import decode

FORMAT = 2
"""Each format only adds keys to the one before, so all are read alike."""
FACT_MARK = "@"
"""Begins the name of a piece of metadata where a selector would stand, as in `@article:published_time`."""

LABELLED_LINE = "@label"
"""Stands for the line at an end of the body in which a word such as "by" introduces the credit."""

Selectors = tuple[str, ...]

WHOLE_PAGE = ("body",)
"""As a layout's `context`."""

# One disagreement among fewer would decide the confidence.
_MIN_MEASURED_PAGES = 10
# Far more than any page has, and small enough to be a plain number in every JSON reader.
_MAX_BODIES = 10**6
_LISTS = ("body", "leave_out", "leave_out_text", "pictures", "context", "required")
_CORRECTED_LISTS = ("body", "leave_out", "leave_out_text")
_KEYS = {*FIELDS, *_LISTS, "frame", "known_parts", "most_bodies", "confidence", "trial", "reserve"}


@dataclass(frozen=True)
class Layout:
    """The selectors and checks for one of a site's page designs. The attributes are named after the JSON keys."""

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
    """A list page has the first body selector once for each article."""
    confidence: float = 1.0
    """For a part that has not been compared with the network on enough pages."""
    trial: Mapping[str, Tally] = field(default_factory=dict)
    """How the body and each field have done against the network."""
    reserve: bool = False
    """If so, it reads only the pages that no other layout fits."""

    def evidence_for(self, part: str) -> Evidence:
        """Its confidence is the agreement with the network that has been measured for a field, or the body."""
        tally = self.trial.get(part)
        is_measured = tally is not None and tally.compared >= _MIN_MEASURED_PAGES
        return Evidence(Supplier.TEMPLATE, tally.agreement if tally and is_measured else self.confidence)

    def with_outcomes(self, outcomes: Mapping[str, Outcome]) -> Layout:
        """With one more page in its trial."""
        tallies = {part: self.trial.get(part, Tally()).after(outcome) for part, outcome in outcomes.items()}
        return replace(self, trial={**self.trial, **tallies})

    def without_fields(self, names: Collection[str]) -> Layout:
        """Hands fields back to the network, which is then shown the whole page."""
        if not names:
            return self
        return replace(
            self,
            fields={name: selectors for name, selectors in self.fields.items() if name not in names},
            required=tuple(name for name in self.required if name not in names),
            trial={part: tally for part, tally in self.trial.items() if part not in names},
            context=WHOLE_PAGE,
        )

    @property
    def is_learned(self) -> bool:
        return self.known_parts is not None

    @cached_property
    def frame_selectors(self) -> Selectors:
        return tuple(frame_selectors(self.frame))

    def to_dict(self) -> dict[str, Any]:
        """The layout as JSON, without the keys that say nothing."""
        data = _fields_as_json(self.fields)
        data |= {name: list(getattr(self, name)) for name in _LISTS if getattr(self, name)}
        if self.known_parts is not None:
            data["known_parts"] = list(self.known_parts)
        if self.most_bodies is not None:
            data["most_bodies"] = self.most_bodies
        data["confidence"] = self.confidence
        if self.reserve:
            data["reserve"] = True
        if self.trial:
            data["trial"] = {part: tally.to_dict() for part, tally in self.trial.items()}
        if self.frame:
            data["frame"] = self.frame
        return data

    @classmethod
    def from_dict(cls, data: object) -> Layout:
        """Reads a layout from JSON. Raises `InputError` with the cause if it is not valid."""
        if not isinstance(data, dict) or not data.get("body"):
            raise InputError("each layout must be an object with a 'body' selector")
        _check_keys(data, _KEYS)
        layout = cls(
            fields={name: _strings(data, name) for name in FIELDS if name in data},
            frame=data.get("frame") or {},
            known_parts=None if data.get("known_parts") is None else _strings(data, "known_parts"),
            most_bodies=_most_bodies(data.get("most_bodies")),
            confidence=_confidence(data.get("confidence")),
            trial=_trial(data),
            reserve=data.get("reserve") is True,
            **{name: _strings(data, name) for name in _LISTS},
        )
        if unknown := sorted(set(layout.required) - layout.fields.keys()):
            raise InputError("'required' names {value!r}, for which the layout has no selector", value=unknown[0])
        check_selectors([*_field_selectors(layout.fields), *layout.body, *layout.leave_out, *layout.pictures])
        check_selectors([*layout.context, *(layout.known_parts or ()), *layout.frame_selectors])
        return layout


@dataclass(frozen=True)
class Corrections:
    """A user's selectors for a site. They go before every layout and the network, and outlast what is learned."""

    fields: Mapping[str, Selectors] = field(default_factory=dict)
    """A field with no selector is one that the site does not have."""
    body: Selectors = ()
    leave_out: Selectors = ()
    leave_out_text: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.fields or self.body or self.leave_out or self.leave_out_text)

    def covers(self, part: str) -> bool:
        """Whether the user has said what a field, or the body, is."""
        return bool(self.body) if part == "body" else part in self.fields

    @property
    def selected_parts(self) -> list[str]:
        """The fields that have a selector, and the body if it has one."""
        return [name for name, selectors in {**self.fields, "body": self.body}.items() if selectors]

    def to_dict(self) -> dict[str, Any]:
        """The corrections as JSON, with the keys of a layout."""
        lists = {name: list(getattr(self, name)) for name in _CORRECTED_LISTS if getattr(self, name)}
        return _fields_as_json(self.fields) | lists

    @classmethod
    def from_dict(cls, data: object) -> Corrections:
        """Reads corrections such as `{"authors": ".byline a", "source": None}`. Raises `InputError` with the cause."""
        if not isinstance(data, dict):
            raise InputError("'corrections' must be an object")
        _check_keys(data, {*FIELDS, *_CORRECTED_LISTS})
        corrections = cls(
            fields={name: _strings(data, name) for name in FIELDS if name in data},
            **{name: _strings(data, name) for name in _CORRECTED_LISTS},
        )
        check_selectors([*_field_selectors(corrections.fields), *corrections.body, *corrections.leave_out])
        return corrections


@dataclass(frozen=True)
class Template:
    """A site's layouts. Give it to `extract`; `learn_template` makes one."""

    layouts: tuple[Layout, ...]
    site: str | None = None
    version: int | None = field(default=None, compare=False)
    """Its number in the store that it was read from."""
    corrections: Corrections = field(default_factory=Corrections)

    def with_corrections(self, later: Corrections) -> Template:
        """A field or a body that is corrected again is replaced. What is left out adds up."""
        earlier = self.corrections
        corrections = Corrections(
            fields={**earlier.fields, **later.fields},
            body=later.body or earlier.body,
            leave_out=tuple(dict.fromkeys([*earlier.leave_out, *later.leave_out])),
            leave_out_text=tuple(dict.fromkeys([*earlier.leave_out_text, *later.leave_out_text])),
        )
        return replace(self, corrections=corrections)

    def to_dict(self) -> dict[str, Any]:
        """The template as JSON data."""
        data: dict[str, Any] = {"format": FORMAT, "site": self.site}
        if self.corrections:
            data["corrections"] = self.corrections.to_dict()
        return data | {"layouts": [layout.to_dict() for layout in self.layouts]}

    def to_json(self) -> str:
        """The template as JSON text, laid out for editing."""
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the template to a JSON file."""
        Path(path).write_text(f"{self.to_json()}\n", "utf-8")

    @classmethod
    def from_dict(cls, data: object) -> Template:
        """Reads a template from JSON data. Raises `InputError` with the cause if it is not valid."""
        if not isinstance(data, dict) or not isinstance(data.get("layouts"), list):
            raise InputError("a template must be a JSON object with a list of 'layouts'")
        if data.get("format", FORMAT) not in range(1, FORMAT + 1):
            raise InputError(
                "the template has format {value!r}; this release reads {format}, so upgrade it",
                value=data["format"],
                format=FORMAT,
            )
        site = data.get("site")
        if not isinstance(site, str | None):
            raise InputError("'site' must be a text")
        corrections = Corrections.from_dict(data.get("corrections") or {})
        return cls(tuple(map(Layout.from_dict, data["layouts"])), site, corrections=corrections)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Template:
        """Reads a template from a JSON file."""
        try:
            return cls.from_dict(json.loads(decode(Path(path).read_bytes())))
        except OSError as error:
            raise InputError("cannot read {path}: {cause}", path=path, cause=error.strerror) from error
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError("{path} is not valid JSON: {cause}", path=path, cause=error) from error
        except InputError as error:
            raise InputError("{path}: {cause}", path=path, cause=error) from error


def check_selectors(selectors: Iterable[str]) -> None:
    """Raises `InputError` with the cause if one is not valid CSS."""
    for selector in selectors:
        try:
            Element("p").matches(selector)
        except (SelectorSyntaxError, RecursionError) as error:
            raise InputError("{cause}", cause=str(error)) from error


def _check_keys(data: dict[str, Any], keys: set[str]) -> None:
    if unknown := sorted(data.keys() - keys):
        raise InputError(
            "the template has the unknown key {key!r}; the keys there are {keys}",
            key=unknown[0],
            keys=", ".join(sorted(keys)),
        )


def _field_selectors(fields: Mapping[str, Selectors]) -> list[str]:
    return [each for selectors in fields.values() for each in selectors if not each.startswith(FACT_MARK)]


def _fields_as_json(fields: Mapping[str, Selectors]) -> dict[str, Any]:
    return {name: list(fields[name]) or None for name in FIELDS if name in fields}


def _strings(data: dict[str, Any], key: str) -> tuple[str, ...]:
    value = data.get(key)
    if value is None:
        return ()
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each.strip() for each in values):
        raise InputError("{key!r} must be a text or a list of texts", key=key)
    # Selectors that are copied from a browser may have no-break spaces.
    return tuple(each.replace("\xa0", " ").strip() for each in values)


def _trial(layout: dict[str, Any]) -> dict[str, Tally]:
    """The tally of a field that a user has taken out of the layout is dropped."""
    trial = layout.get("trial") or {}
    if not isinstance(trial, dict):
        raise InputError("each part of 'trial' must have the counts 'compared', 'agreed' and 'lost'")
    return {part: Tally.from_dict(trial[part]) for part in (*FIELDS, "body") if part in trial and part in layout}


def _most_bodies(value: object) -> int | None:
    if value is None:
        return None
    if not isinstance(value, int) or not 0 <= value <= _MAX_BODIES:
        raise InputError("'most_bodies' must be a whole number from 0 to {limit}", limit=_MAX_BODIES)
    return value


def _confidence(value: object) -> float:
    if value is None:
        return 1.0
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError("'confidence' must be a number from 0 to 1")
    return value
