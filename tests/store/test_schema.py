from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_mock_engine

from skillgrove.store.database import Database
from skillgrove.store.tables import metadata


def test_the_migrations_give_the_tables_that_the_code_uses(tmp_path):
    database = Database(tmp_path / "store.db")
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    database.close()


def test_every_table_can_be_written_for_postgres():
    statements = []
    engine = create_mock_engine(
        "postgresql://", lambda sql, *_: statements.append(str(sql.compile(dialect=engine.dialect)))
    )
    metadata.create_all(engine, checkfirst=False)
    assert sum("CREATE TABLE" in statement for statement in statements) == len(metadata.tables)
