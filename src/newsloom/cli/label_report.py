"""What `newsloom label` says of its selectors."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from newsloom.cli.lines import tell
from newsloom.cli.terminal import site_named
from newsloom.errors import InputError

if TYPE_CHECKING:
    from newsloom.labelling.teachers import Labels

# Each field's report should fit a line or two of a terminal.
_MAX_EXAMPLES = 3
_MAX_NAMED_PAGES = 10
_MAX_EXAMPLE_CHARS = 80


class Report:
    """What the selectors matched, and where they did not."""

    def __init__(self) -> None:
        self.pages = self.labelled = 0
        self._values: dict[str, list[object]] = defaultdict(list)
        self._missing: dict[str, list[str]] = defaultdict(list)
        self._sites: set[str | None] = set()

    @property
    def site(self) -> str | None:
        """The site of the pages, if all are of one."""
        return next(iter(self._sites)) if len(self._sites) == 1 else None

    def add(self, name: str, url: str | None, labels: Labels, wanted: Sequence[str]) -> None:
        self.pages += 1
        if labels:
            self.labelled += 1
        self._sites.add(site_named(url) if url else None)
        for key, value in labels.items():
            self._values[key].append(brief(value))
        for key in sorted(set(wanted) - labels.keys()):
            self._missing[key].append(name)

    def show(self, needs_urls: bool) -> None:
        """Prints the report, and raises if no page was labelled."""
        for key, values in self._values.items():
            common = Counter(values).most_common(_MAX_EXAMPLES)
            examples = "; ".join(f"{value!r} ({count})" if count > 1 else repr(value) for value, count in common)
            tell(f"{key}: {len(values)} pages, such as {examples}")
        for key, names in self._missing.items():
            shown = names[:_MAX_NAMED_PAGES]
            if len(names) > len(shown):
                shown.append(f"and {len(names) - len(shown)} more")
            tell(f"{key}: nothing on {len(names)} pages: {', '.join(shown)}")
        if self.labelled:
            return
        if needs_urls and None in self._sites:
            raise InputError(
                "nothing matched on any of {pages} pages; saved lists that do not name their address need --url",
                pages=self.pages,
            )
        raise InputError("nothing matched on any of {pages} pages", pages=self.pages)


def brief(value: object) -> str:
    text = " ".join((", ".join(value) if isinstance(value, list) else str(value)).split())
    return text if len(text) <= _MAX_EXAMPLE_CHARS else f"{text[:45]} … {text[-30:]}"
