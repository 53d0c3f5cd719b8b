"""The time of publication that a page keeps in a script's variable, and writes into itself only in a browser."""

from __future__ import annotations

import re
from collections.abc import Sequence

from turbohtml import Element

_VALUE = (
    r"""\\?["']?\s{0,4}[:=]\s{0,4}(?:\w{1,20}\()?\\?["']?"""
    r"(1\d{9}(?:\d{3})?(?!\d)|(?:19|20)\d\d[-/]\d\d?[-/]\d\d?(?:[T ][\d:.]{5,15}(?:Z|[-+]\d\d:?\d\d)?)?)"
)
# The most trusted first. Each begins with plain letters, which makes the search through a long script fast.
_VARIABLES = (
    r"ub(?<=[pP]ub)(?:lish(?:ed)?|lication)?_?(?:[tT]ime|[dD]ate|[aA]t)",
    r"var ct",
    r"reate(?<=[cC]reate)_?[tT]ime",
)
_PATTERNS = tuple(re.compile(variable + _VALUE) for variable in _VARIABLES)
_DAY_CHARS = len("2024-05-14")


def time_in_scripts(scripts: Sequence[Element]) -> str | None:
    """The time as it is written. Scripts that have several times under one name list other articles, and give none."""
    code = "\n".join(script.text for script in scripts)
    for pattern in _PATTERNS:
        times: list[str] = pattern.findall(code)
        # One time may be given both in seconds since 1970 and in writing.
        in_seconds = {time[:_DAY_CHARS] for time in times if time.isdecimal()}
        written = {time[:_DAY_CHARS] for time in times if not time.isdecimal()}
        if len(in_seconds) > 1 or len(written) > 1:
            return None
        if times:
            return max(times, key=len)
    return None
