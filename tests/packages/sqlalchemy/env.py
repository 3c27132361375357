"""Takes the place of the file that `alembic init` writes."""

from alembic import context
from idmint.sqlalchemy import alembic_hook

engine, options = context.config.attributes["engine"], dict(context.config.attributes["options"])
if options.pop("hook", True):
    options |= alembic_hook(include_name=lambda name, kind, parents: name != "not_ours")
    options["include_schemas"] = True
options["compare_server_default"] = True

if context.is_offline_mode():
    context.configure(url=engine.url, dialect_opts={"paramstyle": "named"}, **options)
    with context.begin_transaction():
        context.run_migrations()
else:
    with engine.begin() as connection:
        context.configure(connection=connection, **options)
        with context.begin_transaction():
            context.run_migrations()
