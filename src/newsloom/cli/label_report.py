"""What `newsloom label` says of its selectors."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsloom.cli.terminal import site_named, tell
from newsloom.errors import InputError

if TYPE_CHECKING:
    from newsloom.labelling.teachers import Labels

_SHOWN = 3
_NAMED = 10


class Report:
    """What the selectors matched, and where they did not."""

    def __init__(self) -> None:
        self.pages = self.labelled = 0
        self._values: dict[str, list[object]] = defaultdict(list)
        self._missing: dict[str, list[str]] = defaultdict(list)
        self._sites: set[str | None] = set()

    @property
    def site(self) -> str | None:
        return next(iter(self._sites)) if len(self._sites) == 1 else None

    def add(self, name: str, url: str | None, labels: Labels, wanted: Sequence[str]) -> None:
        self.pages += 1
        self.labelled += bool(labels)
        self._sites.add(site_named(url) if url else None)
        for key, value in labels.items():
            self._values[key].append(_brief(value))
        for key in sorted(set(wanted) - labels.keys()):
            self._missing[key].append(name)

    def show(self, needs_urls: bool) -> None:
        for key, values in self._values.items():
            common = Counter(values).most_common(_SHOWN)
            tell(f"{key}: {len(values)} pages, such as " + "; ".join(f"{v!r}{f' ({n})' * (n > 1)}" for v, n in common))
        for key, names in self._missing.items():
            more = f", and {len(names) - _NAMED} more" * (len(names) > _NAMED)
            tell(f"{key}: nothing on {len(names)} pages: {', '.join(names[:_NAMED])}{more}")
        if not self.labelled:
            advice = "; saved lists that do not name their address need --url" * (needs_urls and None in self._sites)
            raise InputError("nothing matched on any of {pages} pages{advice}", pages=self.pages, advice=advice)


def _brief(value: object) -> str:
    text = " ".join((", ".join(value) if isinstance(value, list) else str(value)).split())
    return text if len(text) <= 80 else f"{text[:45]} … {text[-30:]}"
