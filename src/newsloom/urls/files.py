"""Tells by its ending that a URL is no page."""

_FILE_TYPES = (
    "jpg jpeg png gif webp avif heic bmp tif tiff svg ico",
    "mp3 m4a wav ogg flac wma mp4 m4v mov avi mkv webm wmv flv swf m3u8",
    "pdf doc docx xls xlsx ppt pptx odt ods odp rtf wps csv epub ics",
    "zip rar 7z gz tgz bz2 xz tar exe msi apk dmg iso css js",
)
_FILE_EXTENSIONS = frozenset(extension for extensions in _FILE_TYPES for extension in extensions.split())


def is_file_url(url: str) -> bool:
    """Whether the URL's path names an image, a recording, a document, an archive or a program, and so no page."""
    extension = url.partition("?")[0].rpartition(".")[2]
    return extension.lower() in _FILE_EXTENSIONS
