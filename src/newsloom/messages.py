"""Messages for users, which become sentences in English or Chinese only where they are shown."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from newsloom.reasons import Reason

CATALOGUES = Path(__file__).parent / "locale"
"""Holds a gettext catalogue for each language but English, such as `zh.po`."""


@dataclass(frozen=True, init=False)
class Message:
    """A sentence with `{names}` in it, and their values. A value may be a message, or a list of messages."""

    text: str | Reason
    parameters: Mapping[str, Any]

    def __init__(self, text: str | Reason, /, **parameters: Any) -> None:
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "parameters", parameters)

    def __str__(self) -> str:
        return self.in_language("en")

    def __hash__(self) -> int:
        return hash(str(self))

    @property
    def reason(self) -> Reason | None:
        """A message without one is stored in English, and cannot be translated afterwards."""
        return self.text if isinstance(self.text, Reason) else None

    def in_language(self, language: str) -> str:
        english = self.text.value if isinstance(self.text, Reason) else self.text
        sentence = translate(english, language)
        if not self.parameters:
            return sentence
        values = {name: _shown(value, language) for name, value in self.parameters.items()}
        if self.text is Reason.HTTP_STATUS:
            values["answer"] = _shown_status(str(values["answer"]), language)
        return sentence.format_map(values)

    def to_dict(self) -> dict[str, Any]:
        """The form in which it is stored."""
        if self.reason is None:
            return Message(Reason.VERBATIM, text=str(self)).to_dict()
        parameters = {name: _stored(value) for name, value in self.parameters.items()}
        return {"code": self.reason.code, "parameters": parameters}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Message:
        parameters = {name: _loaded(value) for name, value in data["parameters"].items()}
        return cls(Reason[data["code"].upper()], **parameters)


# The statuses that sites commonly refuse with, by the phrases of the HTTP standard.
_STATUS_PHRASES = {
    phrase.text: phrase
    for phrase in (
        Message("Bad Request"),
        Message("Unauthorized"),
        Message("Forbidden"),
        Message("Not Found"),
        Message("Method Not Allowed"),
        Message("Not Acceptable"),
        Message("Gone"),
        Message("Too Many Requests"),
        Message("Internal Server Error"),
        Message("Bad Gateway"),
        Message("Service Unavailable"),
        Message("Gateway Timeout"),
    )
}


def translate(english: str, language: str) -> str:
    return _catalogue(language).get(english, english)


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po  # slow to import, and only the console translates

    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}


def _shown(value: Any, language: str) -> Any:
    if isinstance(value, Message):
        return value.in_language(language)
    if isinstance(value, list):
        return translate("; ", language).join(str(_shown(item, language)) for item in value)
    return value


def _shown_status(answer: str, language: str) -> str:
    number, _, phrase = answer.partition(" ")
    if phrase not in _STATUS_PHRASES:
        return answer
    return f"{number} {_STATUS_PHRASES[phrase].in_language(language)}"


def _stored(value: Any) -> Any:
    if isinstance(value, Message):
        return value.to_dict()
    if isinstance(value, list):
        return [_stored(item) for item in value]
    return value


def _loaded(value: Any) -> Any:
    if isinstance(value, dict):
        return Message.from_dict(value)
    if isinstance(value, list):
        return [_loaded(item) for item in value]
    return value
