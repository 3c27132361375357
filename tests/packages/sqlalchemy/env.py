"""Takes the place of the file that `alembic init` writes."""

from alembic import context
from idmint.sqlalchemy import alembic_hook
from shop import Base, engine

options = {"target_metadata": Base.metadata, "include_schemas": True}
if "no-hook" not in context.get_x_argument():
    options |= alembic_hook(include_name=lambda name, kind, parents: name != "not_ours")

if context.is_offline_mode():
    context.configure(url=engine.url, dialect_opts={"paramstyle": "named"}, **options)
    with context.begin_transaction():
        context.run_migrations()
else:
    with engine.connect() as connection:
        context.configure(connection=connection, compare_server_default=True, **options)
        with context.begin_transaction():
            context.run_migrations()
