"""The layout of a node's hashed tokens: its tags, the words of its attributes, and the ends of its text."""

TOKEN_BUCKETS = 2**20
"""Token 0 is the empty slot, and the next ones are the tags."""
MARKUP_SLOTS = 12
"""A node's first slots hold its tags and the words of its attributes."""
FIRST_WORD_SLOTS = 4
LAST_WORD_SLOTS = 2
