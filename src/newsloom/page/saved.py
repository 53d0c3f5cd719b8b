"""Pages as browsers save them: in one file with their images, or with a note of where they came from."""

from __future__ import annotations

import re
from typing import NamedTuple

from newsloom.errors import InputError
from newsloom.urls import resolve

_MHTML = re.compile(rb"(?:(?:\xef\xbb\xbf)?[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*+)*?(?i:content-type:\s*multipart/related)")
_WEB_ARCHIVE = b"bplist00"
# The one URL is a stand-in, which only tells Windows that the page is from the web.
_NOTE = re.compile(r"<!-- saved from url=\(\d{4}\)(?!http://internet\.e-mail)(\S+) -->")
_HEAD_BYTES = 8000


class Packed(NamedTuple):
    html: bytes
    url: str | None
    content_type: str


def unpacked(data: bytes) -> Packed | None:
    """The page in an MHTML file or in Safari's web archive; None for any other bytes."""
    try:
        if data.startswith(_WEB_ARCHIVE):
            return _from_web_archive(data)
        return _from_mhtml(data) if _MHTML.match(data[:_HEAD_BYTES]) else None
    except (ValueError, KeyError, TypeError, StopIteration, RecursionError) as error:
        raise InputError("this is a browser's archive with no page that can be read; save it as HTML") from error


def noted_url(html: str) -> str | None:
    """The URL that a browser noted in a comment when it saved the page."""
    note = _NOTE.search(html, 0, _HEAD_BYTES)
    return resolve(note[1]) if note else None


def _from_mhtml(data: bytes) -> Packed:
    from email import message_from_bytes

    part = next(each for each in message_from_bytes(data).walk() if each.get_content_type() == "text/html")
    html = part.get_payload(decode=True)
    assert isinstance(html, bytes)  # only a multipart has anything else
    return Packed(html, resolve(str(part.get("Content-Location", ""))), str(part["Content-Type"]))


def _from_web_archive(data: bytes) -> Packed:
    import plistlib

    page = plistlib.loads(data)["WebMainResource"]
    html = bytes(memoryview(page["WebResourceData"]))
    encoding = page.get("WebResourceTextEncodingName", "")
    return Packed(html, resolve(str(page.get("WebResourceURL", ""))), f"text/html; charset={encoding}")
