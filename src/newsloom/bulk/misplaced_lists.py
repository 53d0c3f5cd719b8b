"""Refuses a list of URLs that was given where a page or a site is meant."""

from __future__ import annotations

import io
import os
import re
from itertools import islice
from pathlib import Path

from newsloom.errors import InputError

_SAMPLED_BYTES = 100_000
_SAMPLED_ROWS = 20
# A list may have a title or a few bad lines.
_MIN_SHARE_WITH_URLS = 0.7
# HTML, MHTML or Safari's web archive. A JSON record may hold a page, and is none.
_PAGE = re.compile(rb"\A(?!\W*\{).*?(?:<(?:[!?]|[a-z][a-z\d]*[\s/>])|MIME-Version:|bplist00)", re.I | re.DOTALL)


def refuse_url_list(data: bytes) -> None:
    """For what is about to be read as a page."""
    sample = data[:_SAMPLED_BYTES]
    # The zeros are those of UTF-16.
    if _PAGE.match(sample) or _PAGE.match(sample.replace(b"\0", b"")):
        return
    from newsloom.url_lists import read_url_list  # slow to import, and a page never gets here

    try:
        rows = list(islice(read_url_list(io.BytesIO(sample)), _SAMPLED_ROWS))
    except InputError:
        return
    if rows and sum(bool(row.urls) for row in rows) >= _MIN_SHARE_WITH_URLS * len(rows):
        raise InputError("this is a list of addresses; 'newsloom fetch' reads the stories in such a list")


def refuse_url_list_file(name: str) -> None:
    """For what is about to be taken for a site's address, as urls.txt would be."""
    if name == "-":
        raise InputError("collect takes the addresses of sites; 'newsloom fetch -' reads a list of stories")
    if not os.path.isfile(name):  # noqa: PTH113  (Path raises for a long URL)
        return
    with Path(name).open("rb") as file:
        try:
            refuse_url_list(file.read(_SAMPLED_BYTES))
        except InputError as error:
            raise InputError("{path}: {cause}", path=name, cause=error.message) from None
