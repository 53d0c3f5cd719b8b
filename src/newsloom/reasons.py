"""The reasons that newsloom stores: why a URL is in its state, why a site is flagged, why a template changed.

A member's name, in lower case, is the code that the store holds, so a name must never change. Its value is the
sentence that users read, and may be reworded at any time.
"""

from enum import Enum, unique


@unique
class Reason(Enum):
    # What a page holds.
    EMPTY_PAGE = "the page is empty"
    PDF_FILE = "this is a PDF file, not an HTML page"
    ZIP_FILE = "this is a ZIP archive or an office document, not an HTML page"
    GZIP_FILE = "this is a gzip file, not an HTML page"
    IMAGE_FILE = "this is a picture, not an HTML page"
    BINARY_DATA = "this is binary data, not an HTML page"
    PAGE_TOO_LARGE = "the page is larger than the limit of {megabytes} MB"
    TOO_MANY_TAGS = "the page has more than the limit of {tags:,} tags"
    PAGE_TOO_COMPLEX = "the page's markup makes more than the limit of {nodes:,} nodes"

    MISSING_EXTRA = "{need}, which needs the '{extra}' extra: in the checkout, run pip install '.[{extra}]'"

    @property
    def code(self) -> str:
        return self.name.lower()
