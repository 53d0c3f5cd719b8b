"""Lines with no page around them, from which the line-role network learns wordings that the labelled pages lack."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from newsloom.models.line_inputs import TextInputs
from newsloom.models.loops.line_wording import shortened, text_inputs
from newsloom.models.roles import ROLES
from newsloom.page.arrays import Hashes, Ints, ints
from newsloom.page.words import split_words
from newsloom.records import LineRole
from newsloom.training.role_alterations import Donor
from newsloom.training.written import without_links, written_lines

_WRITTEN_ROLES = tuple(map(LineRole, ("promo", "caption", "bio", "legal", "byline", "advert", "text")))
_LINES_A_BATCH = 24
_MIN_DONORS = 5
"""With fewer real articles in a language, its commonest words would be learned as those of promotions."""


@dataclass(frozen=True)
class Wordings:
    inputs: TextInputs
    targets: Ints
    """Each line's place in `ROLES`."""


def wording_batches(donors: Mapping[str | None, Sequence[Donor]], cues: Hashes, seed: int) -> list[Wordings]:
    """The written lines of each language, mixed with as many real paragraphs."""
    random = Random(seed)
    lines = []
    for language, articles in donors.items():
        if len(articles) < _MIN_DONORS:
            continue
        for role in _WRITTEN_ROLES:
            for written in written_lines(role, language):
                donor = random.choice(articles)
                lines.append((without_links(donor.fill(written, donor.site)), role))
                lines.append((random.choice(donor.paragraphs), LineRole.TEXT))
    random.shuffle(lines)
    return [_batch(lines[start : start + _LINES_A_BATCH], cues) for start in range(0, len(lines), _LINES_A_BATCH)]


def _batch(lines: Sequence[tuple[str, LineRole]], cues: Hashes) -> Wordings:
    texts = [shortened(text) for text, _ in lines]
    return Wordings(text_inputs(texts, split_words(texts), cues), ints(ROLES.index(role) for _, role in lines))
