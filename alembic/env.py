"""Runs the revisions on the connection that survalid.store.migrations supplies."""

from alembic import context

from survalid.store.models import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    transactional_ddl=True,
)
context.run_migrations()
