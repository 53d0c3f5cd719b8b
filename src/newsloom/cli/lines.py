"""One line of data, or of a message, that is safe to show on a terminal."""

import re
import sys

import orjson

_PASSWORD = re.compile(r"(?<=://)[^\s/]*@")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A page's text must not reach a terminal as escape sequences."""
    return _CONTROLS.sub("", text)


def json_line(value: object) -> bytes:
    """In UTF-8, whatever the locale."""
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)


def text_line(text: str) -> bytes:
    return f"{printable(text)}\n".encode(errors="replace")


def tell(message: str) -> None:
    """In one write, so that a line from another thread cannot split it."""
    sys.stderr.write(_PASSWORD.sub("", printable(" ".join(message.split()))) + "\n")


def complain(message: str) -> None:
    tell(f"error: {message}")
