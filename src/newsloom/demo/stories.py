"""Makes the demonstration paper's stories. The same number always gives the same text."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

# More than a site needs for its template to be learned.
_FIRST_EDITION_STORIES = 60
_LATER_STORIES = 3
_STORIES_A_DAY = 3
_CHINESE_EVERY = 5
_SENTENCES_A_PARAGRAPH = 2
_CORRECTED_NUMBER = 57


@dataclass(frozen=True)
class Story:
    section: str
    path: str
    title: str
    published: datetime
    changed: datetime
    paragraphs: tuple[str, ...]


@cache
def parts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def edition(now: datetime, *, is_later: bool) -> list[Story]:
    """The newest first. The later edition has further stories, and corrects one of the first edition's."""
    count = _FIRST_EDITION_STORIES + (_LATER_STORIES if is_later else 0)
    stories = [_story(number, now.date()) for number in range(count)]
    if is_later:
        stories[_CORRECTED_NUMBER] = _corrected(stories[_CORRECTED_NUMBER], now)
    return stories[::-1]


def _story(number: int, today: date) -> Story:
    section = "zh" if number % _CHINESE_EVERY == 0 else "local"
    words = parts()[section]
    place = words["places"][number % len(words["places"])]
    thing = words["things"][number // len(words["places"]) % len(words["things"])]
    headline = words["headlines"][number % len(words["headlines"])]

    random = Random(number)
    patterns = random.sample(words["sentences"], len(words["sentences"]))
    sentences = [pattern.format(place=place, thing=thing, number=random.randint(2, 90)) for pattern in patterns]
    starts = range(0, len(sentences), _SENTENCES_A_PARAGRAPH)
    paragraphs = tuple(words["space"].join(sentences[start : start + _SENTENCES_A_PARAGRAPH]) for start in starts)

    days_ago = 1 + (_FIRST_EDITION_STORIES + _LATER_STORIES - 1 - number) // _STORIES_A_DAY
    published = datetime.combine(today - timedelta(days_ago), time(9, 30), UTC)
    path = f"/{section}/story-{48100 + number}.html"
    return Story(section, path, headline.format(place=place, thing=thing), published, published, paragraphs)


def _corrected(story: Story, now: datetime) -> Story:
    return replace(story, paragraphs=(*story.paragraphs, parts()[story.section]["correction"]), changed=now)
