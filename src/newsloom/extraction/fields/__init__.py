"""An article's headline, times, byline and language."""
