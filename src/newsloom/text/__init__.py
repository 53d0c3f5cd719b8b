"""Plain text: its encoding, tokens and similarity, and the language files."""
