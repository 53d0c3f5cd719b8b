"""URL rules: resolving them, and telling which are the same page, the same site, of one pattern, or in one series."""

from newsloom.urls.keys import is_home, url_key, without_tracking
from newsloom.urls.page_numbers import has_page_number, is_later_page, page_step
from newsloom.urls.parsing import MAX_URL_CHARS, host_of, origin_of, parse_start_url, parse_user_url, resolve, site_of
from newsloom.urls.patterns import day_in, url_pattern

__all__ = [
    "MAX_URL_CHARS",
    "day_in",
    "has_page_number",
    "host_of",
    "is_home",
    "is_later_page",
    "origin_of",
    "page_step",
    "parse_start_url",
    "parse_user_url",
    "resolve",
    "site_of",
    "url_key",
    "url_pattern",
    "without_tracking",
]
