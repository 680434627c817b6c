"""Alembic's entry point, run on the connection that `upgrade` hands it."""

from alembic import context

from webharvest.store.migrations import VERSION

context.configure(connection=context.config.attributes["connection"], version_table=VERSION.name, render_as_batch=True)
context.run_migrations()
