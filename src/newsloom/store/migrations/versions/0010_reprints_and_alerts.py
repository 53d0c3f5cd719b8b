"""Links between reprints, which are filled when the store is indexed; alerts; and indexes for reading the changes."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_index("changes_by_article", "changes", ["article_id", "id"])
    op.create_index("changes_by_cause", "changes", ["cause", "id"])
    op.create_table(
        "reprint_links",
        sa.Column("article_id", sa.Integer, primary_key=True),
        sa.Column("other_id", sa.Integer, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "alerts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("filters", sa.JSON, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("receiver", sa.Text, nullable=False),
        sa.Column("encrypted_webhook", sa.Text),
        sa.Column("may_be_private", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("after_article_id", sa.Integer, nullable=False),
        sa.Column("last_change_id", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("paused_until", sa.DateTime(timezone=True)),
        sa.Column("problem", sa.Text),
        sa.Column("sent", sa.Integer, nullable=False),
        sa.Column("last_sent_at", sa.DateTime(timezone=True)),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "deliveries",
        sa.Column("alert_id", sa.Integer, sa.ForeignKey("alerts.id"), primary_key=True),
        sa.Column("article_id", sa.Integer, primary_key=True),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True)),
    )
    is_waiting = sa.text("due_at IS NOT NULL")
    op.create_index(
        "deliveries_by_due", "deliveries", ["alert_id", "due_at"], sqlite_where=is_waiting, postgresql_where=is_waiting
    )
