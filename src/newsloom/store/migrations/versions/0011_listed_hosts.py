"""The hosts of the URLs that users have listed."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "listed_hosts",
        sa.Column("host", sa.Text, primary_key=True),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("delay_seconds", sa.Float, nullable=False),
        sa.Column("may_be_private", sa.Boolean, nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True)),
    )
    op.create_index("listed_hosts_by_due", "listed_hosts", ["due_at"])
