"""Encrypts what must not be read from a copy of the store, such as cookies. The key is kept outside the store."""

from __future__ import annotations

import base64
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from newsloom.errors import InputError, StoreError

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

KEY_VARIABLE = "NEWSLOOM_SECRET_KEY"
# Whoever has a copy of the store can try keys at leisure.
_MIN_KEY_CHARS = 16


def key_file() -> Path:
    """Where the key is kept if the variable does not give one."""
    from platformdirs import user_config_path  # few runs need a key

    return user_config_path("newsloom", appauthor=False) / "secret.key"


def encrypt(value: Any) -> str:
    """Encrypts a value that JSON can hold. If there is no key yet, this makes the key file."""
    key = _find_key() or _create_key_file()
    return _cipher(key).encrypt(orjson.dumps(value)).decode()


def decrypt(token: str) -> Any | None:
    """None if this machine does not have the key."""
    from cryptography.fernet import InvalidToken

    for key in filter(None, [_key_in_variable(), _key_in_file()]):
        with suppress(InvalidToken):
            return orjson.loads(_cipher(key).decrypt(token))
    return None


def _find_key() -> str | None:
    key = _key_in_variable()
    if key and len(key) < _MIN_KEY_CHARS:
        raise InputError("{name} must have at least {count} characters", name=KEY_VARIABLE, count=_MIN_KEY_CHARS)
    return key or _key_in_file()


def _key_in_variable() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _key_in_file() -> str | None:
    try:
        return key_file().read_text("utf-8-sig").strip()
    except (OSError, UnicodeError):
        return None


def _create_key_file() -> str:
    path = key_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only its owner can read a temporary file. The link fails if another process has made the key meanwhile.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(32) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    except OSError as error:
        raise StoreError(
            "cannot write the key for headers and cookies to {path}: {cause}; set {name} instead",
            path=path,
            cause=error.strerror,
            name=KEY_VARIABLE,
        ) from error
    key = _key_in_file()
    if not key:
        raise StoreError(
            "{path} holds no key that can be read; restore it, or set {name}", path=path, name=KEY_VARIABLE
        )
    return key


@lru_cache(maxsize=4)
def _cipher(key: str) -> Fernet:
    from cryptography.fernet import Fernet

    # scrypt, with its usual parameters, makes a key that a person chose slow to guess.
    derived = hashlib.scrypt(key.encode(errors="replace"), salt=b"newsloom", n=2**14, r=8, p=1, dklen=32)
    return Fernet(base64.urlsafe_b64encode(derived))
