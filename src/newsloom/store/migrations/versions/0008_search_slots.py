"""In SQLite, the search index numbers its rows by slots. It is filled anew when the store is opened."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE TABLE search_slots (slot INTEGER PRIMARY KEY, key INTEGER NOT NULL)")
