"""The defaults that the library and the commands share."""

DB = "newsloom.db"
DELAY_SECONDS = 1.0
PICTURE_FOLDER = "pictures"
