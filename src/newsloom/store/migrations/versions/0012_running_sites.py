"""What an operator needs to see: whether workers run, how far a turn has got, and which languages there are."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("watched", sa.Column("moved_to", sa.Text))
    op.add_column("watched", sa.Column("progress", sa.JSON))
    op.add_column("watched", sa.Column("progress_at", sa.DateTime(timezone=True)))
    op.add_column("watched", sa.Column("removed_at", sa.DateTime(timezone=True)))
    op.create_table(
        "workers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("has_stopped", sa.Boolean, nullable=False),
    )
    op.create_index("articles_by_language", "articles", ["language"])
