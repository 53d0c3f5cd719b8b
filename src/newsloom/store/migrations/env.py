"""Alembic's entry point. `database.py` hands it an open connection."""

from alembic import context

from newsloom.store.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
