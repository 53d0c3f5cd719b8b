"""Watched sites, the times at which pages are due, earlier texts, and archives."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("pages", sa.Column("due_at", sa.DateTime(timezone=True)))
    op.add_column("pages", sa.Column("quiet_since", sa.DateTime(timezone=True)))
    op.add_column("pages", sa.Column("etag", sa.Text))
    op.add_column("pages", sa.Column("last_modified", sa.Text))
    op.create_index("pages_by_due", "pages", ["start", "due_at"])
    op.create_table(
        "watched",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("delay_seconds", sa.Float, nullable=False),
        sa.Column("every_seconds", sa.Float),
        sa.Column("since", sa.Date),
        sa.Column("headers", sa.JSON, nullable=False),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_run_at", sa.DateTime(timezone=True)),
        sa.Column("last_story_at", sa.DateTime(timezone=True)),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("problem", sa.Text),
        sa.Index("watched_by_due", "due_at"),
    )
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("article_id", sa.Integer, sa.ForeignKey("articles.id"), nullable=False),
        sa.Column("article", sa.JSON, nullable=False),
        sa.Index("revisions_by_article", "article_id"),
    )
    op.create_table(
        "archives",
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("records", sa.Integer, nullable=False),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True)),
        sa.Column("problem", sa.Text),
    )
