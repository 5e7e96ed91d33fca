"""Alembic runs this on the connection that the store has already locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="store_version")
with context.begin_transaction():
    context.run_migrations()
