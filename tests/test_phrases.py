"""Finding the terms of a word list."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.text.languages import any_of
from newsloom.text.languages.phrases import Phrases

TERMS = ["by", "photo", "photo by", "ph.d", "für", "记者", "实习记者", "기자", "&"]
PIECES = [*TERMS, "By", "PHOTO", "FÜR", "Abby", "graph", "本报", " ", " ", "|", "7", "."]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_finds_what_the_pattern_for_the_terms_finds(text):
    expected = [match.span() for match in re.finditer(any_of(TERMS), text, re.IGNORECASE)]
    assert [(phrase.start, phrase.end) for phrase in Phrases(TERMS).find(text)] == expected


def test_places_are_right_after_a_turkish_capital():
    text = "İİ Photo by"
    assert [text[phrase.start : phrase.end] for phrase in Phrases(TERMS).find(text)] == ["Photo by"]
