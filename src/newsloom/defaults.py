"""The defaults that the library and the commands share."""

DB = "newsloom.db"
CHECK_DAYS = 15.0
DELAY_SECONDS = 1.0
PICTURE_FOLDER = "pictures"
