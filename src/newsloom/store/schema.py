"""The tables as they are today. A change here needs a migration, and a test checks that the two agree.

The search index differs between the databases, and is in `index.py`.
"""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    true,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, and PostgreSQL answers in its session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = MetaData()

sites = Table(
    "sites",
    metadata,
    Column("site", Text, primary_key=True),
    Column("rendered", Boolean, nullable=False),
    Column("stories", Integer, nullable=False, server_default="0"),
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
    Index("articles_by_site", "site", "content_hash"),
    Index("articles_by_time", "site", "published"),
)

# Every address that a crawl has met: the frontier, and the record of what became of each.
pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("start", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("named_by", Text, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("page_number", Integer, nullable=False),
    Column("day", Date),
    Column("state", Text, nullable=False),
    Column("reason", Text),
    Column("attempts", Integer, nullable=False),
    Column("checked_at", Moment),
    Column("article_id", ForeignKey("articles.id")),
    Column("due_at", Moment),
    Column("quiet_since", Moment),
    Column("etag", Text),
    Column("last_modified", Text),
    Index("pages_by_due", "start", "due_at"),
    Index("pages_by_key", "key", unique=True),
    Index("pages_by_site", "site", "state"),
    Index("pages_by_recency", "site", "id"),
    Index("pages_by_state", "state", "id"),
    Index("pages_by_article", "article_id"),
)

# The HTML of each story and dropped page, compressed with zlib; a row for each of its pages.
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

fingerprints = Table(
    "fingerprints",
    metadata,
    Column("band", BigInteger, primary_key=True),
    Column("article_id", ForeignKey("articles.id"), primary_key=True),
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
    Column("reason", Text, nullable=False),
    Index("events_by_site", "site"),
)

# Stories that their site's template did not fit, until there are enough to learn from. A redesign may move stored
# stories to new addresses, and those are not in `documents`.
misfits = Table(
    "misfits",
    metadata,
    Column("site", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("content_type", Text),
    Column("fetched_at", Moment, nullable=False),
    Column("html", LargeBinary, nullable=False),
)

# The start addresses that workers collect. This is the whole schedule; a queue only hands out what is due here.
watched = Table(
    "watched",
    metadata,
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("delay_seconds", Float, nullable=False),
    Column("every_seconds", Float),
    Column("since", Date),
    Column("headers", JSON, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("last_run_at", Moment),
    Column("last_story_at", Moment),
    Column("failures", Integer, nullable=False),
    Column("problem", Text),
    Column("may_be_private", Boolean, nullable=False, server_default=true()),
    Index("watched_by_due", "due_at"),
)

# A story as it was before each correction: its row of `articles`, as JSON.
revisions = Table(
    "revisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("article_id", ForeignKey("articles.id"), nullable=False),
    Column("article", JSON, nullable=False),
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

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("counts", JSON, nullable=False),
    Column("error", Text),
    Index("runs_by_site", "site", "id"),
)

# The ids of stories that a user dropped, which are never given again.
dropped_ids = Table("dropped_ids", metadata, Column("id", Integer, primary_key=True, autoincrement=False))
