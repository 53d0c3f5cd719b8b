"""The log of changes, which begins with every stored article; and an article's summary, tags, site name and embeds."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("articles", sa.Column("summary", sa.Text))
    op.add_column("articles", sa.Column("site_name", sa.Text))
    op.add_column("articles", sa.Column("tags", sa.JSON))
    op.add_column("articles", sa.Column("embeds", sa.JSON))
    op.add_column("articles", sa.Column("other_blocks", sa.JSON))
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("article_id", sa.Integer, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
    )
    op.execute(
        "INSERT INTO changes (article_id, cause, at) SELECT id, 'collected', fetched_at FROM articles ORDER BY id"
    )
