"""The defaults that the library and the commands share."""

from enum import StrEnum


class Render(StrEnum):
    """When a page is opened in a browser."""

    AUTO = "auto"
    """Only where it seems that scripts have yet to fill the page."""
    ALWAYS = "always"
    NEVER = "never"


DB = "newsloom.db"
CHECK_DAYS = 15.0
DELAY_SECONDS = 1.0
PICTURE_FOLDER = "pictures"
SITES_AT_ONCE = 32
TURN_SECONDS = 300
"""A site with an archive to collect gives way to the others this often, and reads its newest lists again."""
