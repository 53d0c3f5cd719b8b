"""The ids of stories that a user dropped."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table("dropped_ids", sa.Column("id", sa.Integer, primary_key=True, autoincrement=False))
