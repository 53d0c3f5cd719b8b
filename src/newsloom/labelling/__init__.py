"""Makes labelled pages in bulk, from CSS selectors, address patterns, templates and what a user restored or dropped."""
