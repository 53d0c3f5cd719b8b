"""The reasons that newsloom stores: why a URL is in its state, why a site is flagged, why a template changed.

A member's name, in lower case, is the code that the store holds, so a name must never change. Its value is the
sentence that users read, and may be reworded at any time.
"""

from enum import Enum, unique


@unique
class Reason(Enum):
    # A request failed.
    HTTP_STATUS = "{host} answered {answer}"
    ASKED_FOR_PAUSE = "{cause} and asked for a pause; raise this site's delay if it recurs"
    HOST_NOT_FOUND = "cannot find the host {host}"
    CANNOT_CONNECT = "cannot connect to {host}"
    CONNECT_TIMEOUT = "cannot connect to {host} in time"
    READ_TIMEOUT = "{host} did not answer in time"
    TLS_FAILED = "no secure connection to {host} could be made"
    CERTIFICATE_REFUSED = "{host} has no valid certificate: {cause}"
    HANDSHAKE_FAILED = "{host} and newsloom could not agree on a secure connection: {cause}"
    HTTP_ONLY = "{host} does not speak https; give its address with http://"
    DAMAGED_RESPONSE = "{host} sent a cut or damaged answer"
    EXCHANGE_BROKE = "the exchange with {host} broke off ({error})"
    RESPONSE_TOO_LARGE = "the answer is larger than the limit of {megabytes} MB"
    PRIVATE_ADDRESS = "{host} is a private address, and you did not name it"
    PROXY_UNREACHABLE = "cannot connect to the proxy; check the proxy variables"
    PROXY_REFUSED = "the proxy refused to connect to {host} with status {answer}"
    PROXY_NOT_HTTP = "the proxy variables name a proxy that is not an HTTP one"
    PROXY_INVALID = "the proxy variables hold an address that is not valid"
    ROBOTS_FORBIDS = "the robots.txt of {host} forbids it"
    ROBOTS_UNAVAILABLE = "{cause} for robots.txt, so nothing may be fetched there for now"
    RENDER_FAILED = "the page could not be rendered: {cause}"
    RENDER_TIMEOUT = "the page could not be rendered: its scripts did not finish"
    NO_BROWSER = (
        "the page needs a browser, and Chromium did not start: install it, run 'playwright install chromium', "
        "or set NEWSLOOM_CHROMIUM to its path"
    )
    NEEDS_RENDERING = "the page is an empty shell that scripts fill in"
    MISSING_EXTRA = "{need}, which needs the '{extra}' extra: in the checkout, run pip install '.[{extra}]'"

    # Something else stood in the page's place.
    EMPTY_PAGE = "the page is empty"
    WALL = "a challenge, consent or error page stands in its place"
    SAME_PAGE_AT_MANY_URLS = "many URLs answer with this same page, so it is a wall or an error page"
    REDIRECT_LOOP = "{host} redirects in a loop"
    REDIRECTED_HOME = "it leads to the home page"
    REDIRECTED_OFF_SITE = "it leads to another site, {site}"
    REDIRECTED_ELSEWHERE = "it leads to {path}, which is not a story"

    # The page could not be used.
    PAGE_TOO_LARGE = "the page is larger than the limit of {megabytes} MB"
    TOO_MANY_TAGS = "the page has more than the limit of {tags:,} tags"
    PAGE_TOO_COMPLEX = "the page's markup makes more than the limit of {nodes:,} nodes"
    NOT_A_LISTING = "this is neither a feed nor a sitemap"
    INTERNAL_ERROR = "it could not be read: {error}"
    NOT_STORABLE = "the database refused it: {cause}"

    # The page is not news, by what it holds.
    PDF_FILE = "this is a PDF file, not an HTML page"
    ZIP_FILE = "this is a ZIP archive or an office document, not an HTML page"
    GZIP_FILE = "this is a gzip file, not an HTML page"
    IMAGE_FILE = "this is a picture, not an HTML page"
    BINARY_DATA = "this is binary data, not an HTML page"
    OTHER_MEDIA_TYPE = "this is {media_type}, not an HTML page"
    JOB_ADVERT = "a job advert"
    ADVERT = "an advert"
    ABOUT_PAGE = "a page about the site or a company"
    NOT_AN_ARTICLE = "not a story"
    TEASER_OF_ARTICLE = "it only shows the opening of the story at {url}"
    DROPPED_BY_USER = "dropped by a user"
    PURGED_BY_USER = "dropped and erased by a user"
    SAME_AS_DROPPED = "it has the text of a story that was dropped"

    # The URL belongs to a stored article.
    SAME_TEXT = "the story is stored under another address"
    PART_OF_ARTICLE = "it is a page or an address of a stored story"
    PAGE_MISSING = "a page of the story is missing"
    REPLACED_BY_NOTICE = "the site shows a notice in the story's place"

    # The URL was not fetched.
    NOT_FETCHED_YET = "not fetched yet"
    OUTSIDE_PERIOD = "outside the dates asked for"
    OUTSIDE_PATTERNS = "left out by {patterns}"
    UNFRUITFUL_PATTERN = "put off, since no URL with its pattern has been news on this site"
    UNFRUITFUL_LIST = "lists like it have stopped naming further stories"
    RETRY_ASKED = "a user asked for another attempt"

    # A list was read.
    LIST_NOT_LOADED = "its further entries could not be loaded: {cause}"
    RENDERING_IS_OFF = "rendering is set to never"
    LIST_CUT_OFF = "it was still loading further entries when the browser had to stop"
    NO_ARTICLE_LINKS = "it links to no story"
    NO_MORE_ARTICLE_LINKS = "it no longer links to any story"

    # A site yields nothing.
    BLOCKED = "the site has blocked us or is down, and its stories are tried again later: {causes}"
    START_PAGE_EMPTY = "the start page no longer links to any story; it may be a consent wall, a block or a notice"
    NO_LINK_FOUND = "no link to a story was found"
    NO_ARTICLE_FOUND = "no story was found; its pages were passed over: {causes}"
    NEWEST_NOT_STORED = "none of its newest {count} stories was stored: {causes}"
    SILENT = "no story since {day}, which is long for this site: {causes}"
    NOTHING_NEW = "its lists name nothing new, so it may have stopped publishing or moved"
    KEY_MISSING = (
        "its headers and cookies were encrypted with a key that this machine lacks; set NEWSLOOM_SECRET_KEY to "
        "that key, or give them again with 'newsloom sites add'"
    )
    WORKER_FAULT = "newsloom failed on it ({error}); the worker's log has the details"

    # An alert cannot be sent.
    WEBHOOK_KEY_MISSING = (
        "its webhook was encrypted with a key that this machine lacks; set NEWSLOOM_SECRET_KEY to that key, or add "
        "the alert again"
    )
    NO_MAIL_SERVER = (
        "mail needs a server: set NEWSLOOM_SMTP to smtp://USER:PASSWORD@HOST:PORT or smtps://..., with @ and / escaped"
    )
    MAIL_WITHOUT_TLS = "{host} offers no encryption, so the password was not sent"

    # A template was learned, checked or changed.
    ENOUGH_ARTICLES = "the site has {count} stories"
    MANY_MISFITS = "{count} stories did not fit template {version}"
    REDESIGN_FOUND = "the check found a redesign"
    ASKED_BY_USER = "it was asked for"
    TEMPLATE_HELD = "{occasion}; it held on pages kept back to try it"
    TEMPLATE_NOT_LEARNED = "{occasion}, but {cause}"
    LEARNING_FAILED = "learning failed ({error})"
    TEMPLATE_IS_PINNED = "template {version} is pinned"
    NO_BETTER_LAYOUT = "no new layout read those pages better without reading others worse"
    PART_LOST = "the {part} of layout {layout} lost to the network on {lost} of {compared} pages"
    PARTS_WITHDRAWN = "the network takes over, since {causes}"
    NOTICES_FOUND = "{count} notices that close many stories are now left out"
    ARTICLES_REREAD = "{count} stored stories changed"
    REDESIGN_SUSPECTED = (
        "it may have been redesigned: {count} of its last {total} stories did not fit template {version}, so the "
        "network read them"
    )
    PINNED_PART_LOSES = "template {version} reads {parts} worse than the network, and is pinned; correct or unpin it"
    ROLLED_BACK = "asked for, in place of {version}"
    CORRECTED = "a user corrected {parts}"
    IMPORTED = "from {source}"
    IMPORTED_AND_PINNED = "from {source}, pinned"
    CHECK_PASSED = "it holds ({findings})"
    CHECK_FOUND_SITE_DOWN = "the site is down, or its stories have moved ({findings})"
    CHECK_FOUND_REDESIGN = "the site was redesigned ({findings})"
    CHECK_FOUND_REDESIGN_PINNED = "the site was redesigned ({findings}); the template is pinned, so mend or unpin it"
    FOUND_SAME = "{count} as stored"
    FOUND_EDITED = "{count} edited"
    FOUND_REMOVED = "{count} removed"
    FOUND_UNREACHABLE = "{count} unreachable"
    FOUND_CHANGED = "{count} no longer fit"
    FOUND_NOTHING = "there are no stories"

    # These are made of other reasons.
    COUNTED = "{cause} ({count})"
    VERBATIM = "{text}"
    """For words that have no code of their own, such as those of an operating system."""

    @property
    def code(self) -> str:
        return self.name.lower()
