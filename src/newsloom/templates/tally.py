"""The running score of one part of a layout against the network."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from enum import Enum, auto

from newsloom.errors import InputError

# At this many pages the counts are halved, so that a long good record cannot hide that the site has changed.
_MAX_COMPARED_PAGES = 60
# The network that judges is wrong on a few pages in a hundred, and three are more than an accident.
_MIN_LOST_PAGES = 3
_MIN_LOST_SHARE = 0.15


class Outcome(Enum):
    """How a part of a layout did on a page that the network read too."""

    AGREED = auto()
    DIFFERED = auto()
    """Nothing shows that the network is right. Mending the network's mistakes is what a template is for."""
    FILLED_IN = auto()
    """Its selectors found nothing, but the page showed that a value was missing, and the network gave it."""
    LOST = auto()


@dataclass(frozen=True, slots=True)
class Tally:
    compared: float = 0
    agreed: float = 0
    lost: float = 0

    @property
    def agreement(self) -> float:
        """It counts one page more than there were, since no trial shows certainty."""
        return round(self.agreed / (self.compared + 1), 2)

    @property
    def is_losing(self) -> bool:
        differed = self.compared - self.agreed - self.lost
        # Where the template only differs, it is right more often than not.
        return self.lost >= max(_MIN_LOST_PAGES, _MIN_LOST_SHARE * self.compared, differed / 2)

    def after(self, outcome: Outcome) -> Tally:
        """With one more page."""
        kept = 0.5 if self.compared >= _MAX_COMPARED_PAGES else 1
        return Tally(
            compared=round(kept * self.compared + 1, 2),
            agreed=round(kept * self.agreed + int(outcome is Outcome.AGREED), 2),
            lost=round(kept * self.lost + int(outcome is Outcome.LOST), 2),
        )

    def to_dict(self) -> dict[str, float]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: object) -> Tally:
        counts = [data.get(name) for name in cls.__slots__] if isinstance(data, dict) else []
        numbers = [count for count in counts if isinstance(count, int | float)]
        if len(numbers) != len(cls.__slots__) or not all(0 <= count <= numbers[0] < 10**6 for count in numbers):
            raise InputError("each part of 'trial' must have the counts 'compared', 'agreed' and 'lost'")
        return cls(*numbers)
