"""Bringing one owner's tables (the kernel's, or a plugin's) up to date."""

from collections.abc import Callable, Sequence
from typing import Any

import peewee

from soundpost.errors import Unavailable
from soundpost.tables import Table, current, sql_rows

Migration = Callable[[Any], None]


class SchemaVersion(Table):
    owner = peewee.TextField(primary_key=True)
    version = peewee.IntegerField()


def migrate(owner: str, tables: Sequence[type[Table]], migrations: Sequence[Migration]) -> None:
    """Create the tables as they are today, after replaying what an older database has missed.

    All of it is one transaction. A new database needs no migration, and nor does a new table.
    """
    database = current.database
    tables = [SchemaVersion, *tables]
    wanted = {table._meta.table_name for table in tables}
    with database.reading():
        if wanted <= set(database.get_tables()) and _version(owner) == len(migrations):
            return
    with database.migrating():
        _replay(owner, migrations)
        database.create_tables(tables)
        SchemaVersion.discard(owner)
        SchemaVersion.create(owner=owner, version=len(migrations))


def _version(owner: str) -> int | None:
    rows = sql_rows("SELECT version FROM schema_version WHERE owner = ?", owner)
    return int(rows[0][0]) if rows else None


def _replay(owner: str, migrations: Sequence[Migration]) -> None:
    version = _version(owner) if current.database.table_exists(SchemaVersion) else None
    if version is None:
        return
    if version > len(migrations):
        raise Unavailable(
            f"The database was last used by a newer release of {owner} (its tables are at version "
            f"{version}, and this release knows {len(migrations)}). Upgrade, or restore a backup."
        )
    from playhouse.migrate import SchemaMigrator  # needed once in an upgrade, not at every start

    for migration in migrations[version:]:
        migration(SchemaMigrator.from_database(current.database))
