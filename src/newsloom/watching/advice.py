"""What a user can do about a watched URL's problem."""

from __future__ import annotations

from newsloom.messages import Message
from newsloom.reasons import Reason

_CHECK_SPELLING = Message(
    "Check the spelling, and whether the address opens in a browser. If it is wrong, remove it and add the right one."
)
_WAIT = Message("If the address opens in a browser, wait: it is tried again by itself. If not, remove it.")
_GIVE_A_LIST = Message("Add a page that lists the site's news, or its feed or sitemap, and remove this address.")
_NO_NEWS = Message(
    "Add a page that lists the site's news, or its feed or sitemap. If scripts load the stories, set rendering to "
    "always. If the site has no news, remove it."
)
_BE_GENTLER = Message(
    "Raise the site's delay, or add its feed instead. A cookie that it needs can be given to 'newsloom sites add'."
)
_SEE_GAPS = Message("Look through the missing stories and the dropped pages, and retry or restore them.")
_CHECK_CERTIFICATE = Message("Try the address with or without www, or with http:// if the site offers that.")
_SEE_TEMPLATE = Message("Look at the latest stories, and correct the site's template if they are misread.")

_BY_REASON = {
    Reason.HOST_NOT_FOUND: _CHECK_SPELLING,
    Reason.CANNOT_CONNECT: _CHECK_SPELLING,
    Reason.CONNECT_TIMEOUT: _CHECK_SPELLING,
    Reason.REDIRECT_LOOP: _CHECK_SPELLING,
    Reason.TLS_FAILED: _CHECK_CERTIFICATE,
    Reason.CERTIFICATE_REFUSED: _CHECK_CERTIFICATE,
    Reason.HANDSHAKE_FAILED: _CHECK_CERTIFICATE,
    Reason.PRIVATE_ADDRESS: Message("Add it with 'newsloom sites add', or start the server with --allow-private."),
    Reason.ROBOTS_FORBIDS: Message("newsloom obeys robots.txt. Add a feed that the site allows, or remove the site."),
    Reason.NO_LINK_FOUND: _NO_NEWS,
    Reason.NO_ARTICLE_FOUND: _NO_NEWS,
    Reason.NEEDS_RENDERING: _NO_NEWS,
    Reason.PDF_FILE: _GIVE_A_LIST,
    Reason.ZIP_FILE: _GIVE_A_LIST,
    Reason.IMAGE_FILE: _GIVE_A_LIST,
    Reason.BINARY_DATA: _GIVE_A_LIST,
    Reason.OTHER_MEDIA_TYPE: _GIVE_A_LIST,
    Reason.BLOCKED: _BE_GENTLER,
    Reason.WALL: _BE_GENTLER,
    Reason.START_PAGE_EMPTY: _BE_GENTLER,
    Reason.NEWEST_NOT_STORED: _SEE_GAPS,
    Reason.SILENT: Message("Open the site in a browser. If its news has moved, add the new address."),
    Reason.REDESIGN_SUSPECTED: _SEE_TEMPLATE,
}
# These name their own remedy.
_SELF_EXPLAINING = {
    Reason.ASKED_FOR_PAUSE,
    Reason.HTTP_ONLY,
    Reason.KEY_MISSING,
    Reason.MISSING_EXTRA,
    Reason.NO_BROWSER,
    Reason.PINNED_PART_LOSES,
    Reason.PROXY_INVALID,
    Reason.PROXY_NOT_HTTP,
    Reason.PROXY_UNREACHABLE,
    Reason.WORKER_FAULT,
}
_BY_STATUS = {
    "401": _BE_GENTLER,
    "403": _BE_GENTLER,
    "429": _BE_GENTLER,
    "404": _CHECK_SPELLING,
    "410": _CHECK_SPELLING,
}


def advice_on(problem: Message | None) -> Message | None:
    if problem is None or problem.reason is None or problem.reason in _SELF_EXPLAINING:
        return None
    if problem.reason is Reason.ROBOTS_UNAVAILABLE:
        return advice_on(problem.parameters["cause"])
    if problem.reason is Reason.HTTP_STATUS:
        return _BY_STATUS.get(str(problem.parameters["answer"])[:3], _WAIT)
    return _BY_REASON.get(problem.reason, _WAIT)
