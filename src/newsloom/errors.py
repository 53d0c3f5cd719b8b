"""The errors that newsloom raises. Each message is one line that names the cause."""


class NewsloomError(Exception):
    """The base of every error below."""


class InputError(NewsloomError, ValueError):
    """A page, address, file or setting cannot be used."""


class FetchError(NewsloomError):
    """A page could not be fetched."""

    def __init__(self, message: str, *, lasting: bool = False, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status, if there was an answer."""
        self.lasting = lasting
        """Whether trying again is pointless, as after a 404."""


class StoreError(NewsloomError):
    """The database, or the folder for pictures, cannot be opened, read or written."""


class CollectError(NewsloomError):
    """A site could not be reached, or has yielded no story at all."""


class TemplateError(NewsloomError):
    """No template can be learned from the pages, or the site has no such template."""


class MissingExtraError(NewsloomError):
    """An optional part of newsloom is needed and is not installed."""

    def __init__(self, need: str, extra: str) -> None:
        super().__init__(need, extra)  # as given, so that it can be sent from a pool's process

    def __str__(self) -> str:
        return "{0}, which needs the '{1}' extra: in the checkout, run pip install '.[{1}]'".format(*self.args)
