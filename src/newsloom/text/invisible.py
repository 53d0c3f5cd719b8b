"""Characters that take no room."""

# Zero-width space, byte order mark and soft hyphen.
_INVISIBLE = dict.fromkeys([0x200B, 0xFEFF, 0xAD])


def without_invisible(text: str) -> str:
    """The text without the characters that only say where a line may break."""
    if "\u200b" in text or "\ufeff" in text or "\xad" in text:
        return text.translate(_INVISIBLE).strip()
    return text
