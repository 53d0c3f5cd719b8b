"""Finds a site's unfinished lists without reading the articles that wait beside them."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    is_list = sa.text("role != 'story'")
    op.create_index("lists_by_site", "pages", ["site", "state"], sqlite_where=is_list, postgresql_where=is_list)
