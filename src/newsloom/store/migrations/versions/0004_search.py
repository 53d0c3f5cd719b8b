"""The search index, each site's number of stories, runs, what read a story, and which addresses may be private."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("sites", sa.Column("stories", sa.Integer, nullable=False, server_default="0"))
    op.execute(
        "INSERT INTO sites (site, rendered) SELECT site, FALSE FROM articles EXCEPT SELECT site, FALSE FROM sites"
    )
    op.execute("UPDATE sites SET stories = (SELECT count(*) FROM articles WHERE articles.site = sites.site)")
    op.add_column("articles", sa.Column("read_by", sa.Text))
    op.add_column("watched", sa.Column("may_be_private", sa.Boolean, nullable=False, server_default=sa.true()))
    op.create_index("pages_by_recency", "pages", ["site", "id"])
    op.create_index("pages_by_state", "pages", ["state", "id"])
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("seconds", sa.Float, nullable=False),
        sa.Column("counts", sa.JSON, nullable=False),
        sa.Column("error", sa.Text),
        sa.Index("runs_by_site", "site", "id"),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE search USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)"
        )
    else:
        # With the terms out of line, the rows are small enough to sort all matches of a common word.
        op.execute(
            "CREATE TABLE search (key BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL) WITH (toast_tuple_target = 128)"
        )
        op.execute("ALTER TABLE search ALTER terms SET STORAGE EXTERNAL")
        op.execute("CREATE INDEX search_by_terms ON search USING gin (terms) WITH (gin_pending_list_limit = 1024)")
