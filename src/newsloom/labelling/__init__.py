"""Makes labelled pages in bulk, from CSS selectors, URL patterns, templates and what a user restored or dropped."""
