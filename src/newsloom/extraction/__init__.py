"""From a page to an article, with no I/O."""
