"""Reads the words around a time: whether it is that of an update, and how long ago it was."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from newsloom.text.languages import Vocabulary, meanings
from newsloom.text.languages.phrases import Phrase, Phrases

_COUNT = re.compile(r"(?<!\d)(\d{1,3}) ?$")
# Room for the comma and the space in "1 hour, 20 minutes".
_MAX_GAP_CHARS = 2


@dataclass(frozen=True, slots=True)
class _Amount:
    count: int
    unit: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Age:
    """How long ago something was."""

    length: timedelta
    is_in_days: bool
    """Whether it says nothing of the hour."""


class TimeCues:
    """One language's words about time."""

    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self.labels = Phrases([*words.modified, *words.published])
        self._units = meanings(words.units)
        self._days_back = meanings(words.days)

    def says_published(self, text: str) -> bool:
        """Whether the text has a label for the time of publication."""
        return any(label.term not in self._words.modified for label in self.labels.find(text))

    def has_update_label(self, text: str) -> bool:
        """Whether the text has a word for an update anywhere. This is far quicker than reading its times."""
        return any(map(text.lower().__contains__, self._words.modified))

    def says_updated(self, text: str) -> bool:
        """Whether the text's last label is one for an update."""
        labels = self.labels.find(text) if text else []
        if not labels:
            return False
        # In 更新时间 and "updated date" the second word only completes the first.
        if len(labels) > 1 and labels[-1].start - labels[-2].end <= 1 and labels[-2].term in self._words.modified:
            return True
        return labels[-1].term in self._words.modified

    def named_day(self, text: str) -> tuple[int, Phrase] | None:
        """How many days ago a word such as "yesterday" is, and where it stands."""
        return next(((int(self._days_back[word.term]), word) for word in self._day_names.find(text)), None)

    def age(self, text: str) -> Age | None:
        """The amounts of time nearest to a word such as "ago". Another may be the time that reading takes."""
        marks = self._ago.find(text)
        runs = self._amounts(text, marks[0]) if marks else []
        if not runs:
            return None
        ago = marks[0]
        nearest = min(runs, key=lambda run: min(abs(run[0].start - ago.end), abs(ago.start - run[-1].end)))
        length = sum((timedelta(**{amount.unit: amount.count}) for amount in nearest), timedelta())
        return Age(length, is_in_days=nearest[-1].unit in {"days", "weeks"})

    def _amounts(self, text: str, ago: Phrase) -> list[list[_Amount]]:
        """The runs of amounts, such as "1 hour, 20 minutes"."""
        runs: list[list[_Amount]] = []
        for unit in self._unit_names.find(text):
            amount = self._amount_of(unit, text[: unit.start], ago)
            if amount is None:
                continue
            if runs and amount.start - runs[-1][-1].end <= _MAX_GAP_CHARS:
                runs[-1].append(amount)
            else:
                runs.append([amount])
        return runs

    def _amount_of(self, unit: Phrase, before: str, ago: Phrase) -> _Amount | None:
        count = _COUNT.search(before)
        if count:
            return _Amount(int(count[1]), self._units[unit.term], count.start(), unit.end)
        # One hour is "an hour" or, in Russian, just the unit.
        last_word = before.rstrip().rpartition(" ")[2].lower()
        if last_word in self._words.one or (not last_word and ago.start == unit.end + 1):
            return _Amount(1, self._units[unit.term], unit.start, unit.end)
        return None

    @cached_property
    def _ago(self) -> Phrases:
        return Phrases(self._words.ago)

    @cached_property
    def _unit_names(self) -> Phrases:
        return Phrases(self._units)

    @cached_property
    def _day_names(self) -> Phrases:
        return Phrases(self._days_back)
