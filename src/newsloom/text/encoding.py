"""Turns bytes into text."""

import turbohtml.detect  # noqa: F401  registers the whatwg-* codecs
from frostwork.encoding import detect_encoding
from resiliparse.parse.encoding import bytes_to_str
from w3lib.encoding import http_content_type_encoding


def decode(data: bytes, content_type: str | None = None) -> str:
    """Valid UTF-8 is UTF-8 whatever the page declares. Anything else is read as a browser reads it."""
    declared = detect_encoding(data, http_content_type_encoding(content_type))
    return bytes_to_str(data, "utf-8", fallback_encodings=[f"whatwg-{declared}"]).removeprefix("\ufeff")
