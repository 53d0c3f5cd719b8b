"""Turns bytes into text."""

from contextlib import suppress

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
    # Most pages are in UTF-8, and start sooner without these libraries.
    import turbohtml.detect  # noqa: F401  registers the whatwg-* codecs
    from resiliparse.parse.encoding import bytes_to_str

    fallbacks = ["utf-8", f"whatwg-{_likeliest(data, content_type)}"]
    text: str = bytes_to_str(data, "iso2022_jp", fallback_encodings=fallbacks)
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes, content_type: str | None = None) -> str:
    """The web's name for the encoding in which `decode` reads a page. For plain ASCII, the one that it declares."""
    if not data.isascii():
        with suppress(UnicodeDecodeError):
            data.decode()
            return "UTF-8"
    return _likeliest(data, content_type)


def query_encoding(data: bytes, content_type: str | None = None) -> str:
    """The codec in which a browser sends the queries of a page's links."""
    from w3lib.encoding import resolve_encoding

    codec = resolve_encoding(encoding_of(data, content_type))
    if codec is None or codec.startswith("utf"):
        return "utf-8"
    return codec


def _likeliest(data: bytes, content_type: str | None) -> str:
    from frostwork.encoding import autodetect_encoding, detect_encoding
    from w3lib.encoding import http_content_type_encoding

    label = http_content_type_encoding(content_type)
    name: str = autodetect_encoding(data) if label == _SERVER_DEFAULT else detect_encoding(data, label)
    return name
