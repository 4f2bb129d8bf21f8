from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from skillgrove.store.tables import metadata


def ours(name, kind, _):
    """On Postgres, LangGraph's tables share the schema."""
    return not (kind == "table" and name.startswith("checkpoint"))


def test_the_migrations_give_the_tables_that_the_code_uses(grove):
    with grove._services.store.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts={"include_name": ours}), metadata) == []
