"""The tables as they are today. A change here needs a migration, and a test checks that the two agree.

The search index differs between the databases, and is in `search/index.py`.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
    true,
)

from newsloom.defaults import Render
from newsloom.records.alerts import Channel
from newsloom.store.column_types import Code, Moment, StoredMessage
from newsloom.store.url_records import NamedBy, State, UrlKind


def _index_where_set(name: str, *columns: str) -> Index:
    """An index of the rows in which the last column is set. Most URLs of a large sitemap then cost it nothing."""
    is_set = text(f"{columns[-1]} IS NOT NULL")
    return Index(name, *columns, sqlite_where=is_set, postgresql_where=is_set)


_IS_LIST = text("role != 'story'")

metadata = MetaData()

sites = Table(
    "sites",
    metadata,
    Column("site", Text, primary_key=True),
    Column("rendered", Boolean, nullable=False),
    Column("stories", Integer, key="article_count", nullable=False, server_default="0"),
    Column("last_read_at", Moment),
    Column("closed_until", Moment),
    Column("why_closed", StoredMessage),
)

articles = Table(
    "articles",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("canonical_url", Text),
    Column("title", Text),
    Column("source", Text),
    Column("section", Text),
    Column("language", Text),
    Column("next_page", Text),
    Column("published", Text),
    Column("modified", Text),
    Column("authors", JSON, nullable=False),
    Column("body", Text, nullable=False),
    Column("blocks", JSON, nullable=False),
    Column("paywalled", Boolean, nullable=False),
    Column("incomplete", Boolean, nullable=False),
    Column("fetched_at", Moment, nullable=False),
    Column("content_hash", Text, nullable=False),
    Column("near_duplicate_of", Text),
    Column("evidence", JSON, nullable=False),
    Column("read_by", Text),
    Column("removed_at", Moment),
    Column("summary", Text),
    Column("site_name", Text),
    Column("tags", JSON),
    Column("embeds", JSON),
    Column("other_blocks", JSON),
    Index("articles_by_site", "site", "id"),
    Index("articles_by_time", "site", "published"),
    Index("articles_by_language", "language"),
)

# Every URL that a crawl has met: the frontier, and the record of what became of each.
pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("start", Text, nullable=False),
    Column("role", Code(UrlKind), key="kind", nullable=False),
    Column("named_by", Code(NamedBy), nullable=False),
    Column("depth", Integer, nullable=False),
    Column("page_number", Integer, nullable=False),
    Column("day", Date),
    Column("state", Code(State), nullable=False),
    Column("reason", StoredMessage),
    Column("attempts", Integer, nullable=False),
    Column("checked_at", Moment),
    Column("article_id", ForeignKey("articles.id")),
    Column("due_at", Moment),
    Column("quiet_since", Moment),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("day_is_exact", Boolean, nullable=False, server_default=true()),
    Column("failing_since", Moment),
    Column("digest", Text),
    Column("dropped_id", Integer),
    Column("feed_time", Text),
    Index("pages_by_start", "start", "state", "kind", "day"),
    Index("pages_by_key", "key", unique=True),
    Index("pages_by_site", "site", "state"),
    Index("lists_by_site", "site", "state", sqlite_where=_IS_LIST, postgresql_where=_IS_LIST),
    Index("pages_by_recency", "site", "id"),
    Index("pages_by_state", "state", "id"),
    _index_where_set("pages_by_due", "start", "due_at"),
    _index_where_set("pages_by_article", "article_id"),
    _index_where_set("pages_by_dropped", "dropped_id"),
    _index_where_set("pages_by_digest", "digest"),
)

# The HTML of each article and of each page that may be one, compressed with zlib; a row for each of its pages.
documents = Table(
    "documents",
    metadata,
    Column("page_id", ForeignKey("pages.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("content_type", Text),
    Column("fetched_at", Moment, nullable=False),
    Column("html", LargeBinary, nullable=False),
)

# Of stored and of dropped articles.
fingerprints = Table(
    "fingerprints",
    metadata,
    Column("fingerprint", BigInteger, primary_key=True),
    Column("article_id", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# Every version of each site's template, as the JSON text that users see.
templates = Table(
    "templates",
    metadata,
    Column("site", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("created_at", Moment, nullable=False),
    Column("template", Text, nullable=False),
    Column("live", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("change", Text, nullable=False),
    Column("version", Integer),
    Column("reason", StoredMessage, nullable=False),
    Index("events_by_site", "site"),
)

# Articles that their site's template did not fit, until there are enough to learn from. A redesign may move stored
# articles to new URLs, and those are not in `documents`.
misfits = Table(
    "misfits",
    metadata,
    Column("site", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("content_type", Text),
    Column("fetched_at", Moment, nullable=False),
    Column("html", LargeBinary, nullable=False),
)

# The start URLs that workers collect. This is the whole schedule; a queue only hands out what is due here.
watched = Table(
    "watched",
    metadata,
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("delay_seconds", Float, nullable=False),
    Column("every_seconds", Float),
    Column("since", Date),
    Column("header_names", JSON, nullable=False),
    Column("encrypted_headers", Text),
    Column("paused", Boolean, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("last_run_at", Moment),
    Column("last_story_at", Moment),
    Column("failures", Integer, nullable=False),
    Column("problem", StoredMessage),
    Column("may_be_private", Boolean, nullable=False, server_default=true()),
    Column("include", JSON, nullable=False, server_default="[]"),
    Column("exclude", JSON, nullable=False, server_default="[]"),
    Column("render", Code(Render), nullable=False, server_default=Render.AUTO.value),
    Column("moved_to", Text),
    Column("progress", JSON(none_as_null=True)),
    Column("progress_at", Moment),
    Column("removed_at", Moment),
    Index("watched_by_due", "due_at"),
)

# Each worker of the last day, and its latest sign of life.
workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
    Column("has_stopped", Boolean, nullable=False),
)

# An article as it was before each correction, or a notice that stood in its place: a row of `articles`, as JSON.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("article_id", ForeignKey("articles.id"), nullable=False),
    Column("article", JSON, nullable=False),
    Column("is_notice", Boolean, nullable=False, server_default=false()),
    Index("revisions_by_article", "article_id"),
)

# How far each WARC file has been read into the store. One with a `due_at` is queued for the workers.
archives = Table(
    "archives",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("path", Text, nullable=False),
    Column("records", Integer, nullable=False),
    Column("done", Boolean, nullable=False),
    Column("due_at", Moment),
    Column("problem", Text),
)

# The hosts of the URLs that users have listed. One with a `due_at` has URLs that a worker is to fetch.
listed_hosts = Table(
    "listed_hosts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("site", Text, nullable=False),
    Column("delay_seconds", Float, nullable=False),
    Column("may_be_private", Boolean, nullable=False),
    Column("due_at", Moment),
    Index("listed_hosts_by_due", "due_at"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("counts", JSON, nullable=False),
    Column("error", StoredMessage),
    Index("runs_by_site", "site", "id"),
)

# Articles that were dropped, whole, so that they can be restored exactly. Of one that was purged, only the id and the
# hash of its text remain. No id is ever given again.
dropped_articles = Table(
    "dropped_articles",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("page_id", Integer),
    Column("text_key", Text),
    Column("article", JSON(none_as_null=True)),
    Column("revisions", JSON(none_as_null=True)),
    Index("dropped_by_text", "text_key"),
)

# Each change to an article, in order. A row is never deleted, so its id can serve as a cursor.
changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("article_id", Integer, nullable=False),
    Column("cause", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Index("changes_by_article", "article_id", "id"),
    Index("changes_by_cause", "cause", "id"),
)

# Pairs of stored or dropped articles that are copies of one text, each pair in both directions.
reprint_links = Table(
    "reprint_links",
    metadata,
    Column("article_id", Integer, primary_key=True),
    Column("other_id", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# Saved searches, and whom they tell. `receiver` is a mail address, or the host of the encrypted webhook.
alerts = Table(
    "alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("words", Text, nullable=False),
    Column("filters", JSON, nullable=False),
    Column("channel", Code(Channel), nullable=False),
    Column("receiver", Text, nullable=False),
    Column("encrypted_webhook", Text),
    Column("may_be_private", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("after_article_id", Integer, nullable=False),
    Column("last_change_id", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("paused_until", Moment),
    Column("problem", StoredMessage),
    Column("sent", Integer, nullable=False),
    Column("last_sent_at", Moment),
    sqlite_autoincrement=True,
)

# Each article that an alert has matched. One without a `due_at` is done, and stays so that it is not told again.
deliveries = Table(
    "deliveries",
    metadata,
    Column("alert_id", ForeignKey("alerts.id"), primary_key=True),
    Column("article_id", Integer, primary_key=True),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Moment),
    _index_where_set("deliveries_by_due", "alert_id", "due_at"),
)

# One row: the version of the code that made the fingerprints and the search index.
index_version = Table("index_version", metadata, Column("version", Integer, primary_key=True, autoincrement=False))
