"""The errors that newsloom raises. Each message is one line that names the cause.

Give an error a literal sentence and its values, as in `InputError("{path} is empty", path=path)`, and not an f-string:
the sentence is its key in the gettext catalogues.
"""

from typing import Any

from newsloom.messages import Message
from newsloom.reasons import Reason


class NewsloomError(Exception):
    """The base of every error below."""

    def __init__(self, text: str | Reason | Message, /, **parameters: Any) -> None:
        self.message = text if isinstance(text, Message) else Message(text, **parameters)
        super().__init__(str(self.message))


class InputError(NewsloomError, ValueError):
    """A page, URL, file or setting cannot be used."""


class NotFoundError(InputError):
    """The store has no such site, article or page."""


class FetchError(NewsloomError):
    """A page could not be fetched."""

    def __init__(
        self, text: str | Reason | Message, /, *, lasting: bool = False, status: int | None = None, **parameters: Any
    ) -> None:
        super().__init__(text, **parameters)
        self.status = status
        """The HTTP status, if there was an answer."""
        self.lasting = lasting
        """Whether trying again at once is pointless, as after a 404."""

    @property
    def is_gone(self) -> bool:
        """Whether the site says that there is no such page. No other answer speaks of the page itself."""
        return self.status in (404, 410)


class StoreError(NewsloomError):
    """The database, or the folder for pictures, cannot be opened, read or written."""


class RejectedDataError(StoreError):
    """The database works, and refuses just these values."""


class CollectError(NewsloomError):
    """A site could not be reached, or has yielded no article at all."""


class TemplateError(NewsloomError):
    """No template can be learned from the pages, or the site has no such template."""


class MissingExtraError(NewsloomError):
    """An optional part of newsloom is needed and is not installed."""

    @classmethod
    def for_extra(cls, extra: str, need: Message) -> "MissingExtraError":
        return cls(Reason.MISSING_EXTRA, need=need, extra=extra)
