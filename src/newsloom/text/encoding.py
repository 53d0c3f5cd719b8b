"""Turns bytes into text."""

from contextlib import suppress

import turbohtml.detect  # noqa: F401  registers the whatwg-* codecs
from frostwork.encoding import autodetect_encoding, detect_encoding
from resiliparse.parse.encoding import bytes_to_str
from w3lib.encoding import http_content_type_encoding

# ISO-8859-1, as w3lib names it. HTTP once made it the default, so servers send it whatever a page holds.
_SERVER_DEFAULT = "cp1252"


def decode(data: bytes, content_type: str | None = None) -> str:
    """Reads the bytes in the first encoding that fits: ISO-2022-JP (which ASCII is too), UTF-8, or the likeliest.

    A detector alone will not do: those that overrule a wrong declaration also garble UTF-8 with one cut character.
    """
    # Only its escapes tell ISO-2022-JP from ASCII, so most pages need no more than this.
    if b"\x1b" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode().removeprefix("\ufeff")
    label = http_content_type_encoding(content_type)
    likeliest = autodetect_encoding(data) if label == _SERVER_DEFAULT else detect_encoding(data, label)
    text: str = bytes_to_str(data, "iso2022_jp", fallback_encodings=["utf-8", f"whatwg-{likeliest}"])
    return text.removeprefix("\ufeff")
