"""A watched URL's patterns and its choice of rendering; and the time of publication that a feed gives for a URL."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("watched", sa.Column("include", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("watched", sa.Column("exclude", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("watched", sa.Column("render", sa.Text, nullable=False, server_default="auto"))
    op.add_column("pages", sa.Column("feed_time", sa.Text))
