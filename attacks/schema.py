"""Whether the database has the tables that this code expects. Its migrations tell, and no version number does."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import cache
from pathlib import Path

from django.core.files import locks
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from attacks.errors import InputError

Migrations = Collection[tuple[str, str]]  # each an app and a name

TURN_LOCK = int.from_bytes(b"advstudy")  # PostgreSQL names its advisory locks by number


class Schema(Enum):
    EMPTY = "The database is not set up. Run 'advstudy migrate'."
    OLDER = (
        "The database is from an earlier advstudy. "
        "Stop that version's server and workers, and run 'advstudy migrate', which keeps a backup first."
    )
    CURRENT = "ok"
    NEWER = "The database is from a later advstudy. Install that version, or use another ADVSTUDY_HOME or DATABASE_URL."


MISMATCHED = (Schema.OLDER, Schema.NEWER)


@cache
def known() -> MigrationLoader:
    """The migrations that this code has."""
    return MigrationLoader(None)


def applied() -> Migrations:
    """Less any that a later django-axes added, which says nothing about our own age."""
    recorded = MigrationRecorder(connection).applied_migrations()
    return [key for key in recorded if key[0] != "axes" or key in known().disk_migrations]


def compare(migrations: Migrations) -> Schema:
    ours = set(known().disk_migrations)
    if not ours.issuperset(migrations):
        return Schema.NEWER
    return Schema.CURRENT if ours.issubset(migrations) else Schema.OLDER if migrations else Schema.EMPTY


@contextmanager
def taking_turns(*, refuse: Collection[Schema] = MISMATCHED) -> Iterator[Schema]:
    """Look at the database, and change it if need be, while commands that start meanwhile wait."""
    with _lock():
        if (found := compare(applied())) in refuse:
            raise InputError(found.value)
        yield found


def check(*, refuse: Collection[Schema] = MISMATCHED) -> None:
    with taking_turns(refuse=refuse):
        pass


def prepare() -> None:
    """Set up a new database, and refuse one of another version."""
    with taking_turns() as found:
        if found is Schema.EMPTY:
            with all_or_nothing():
                migrate()


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction that can hold migrations, for which SQLite's foreign keys must be off before it begins."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield
        connection.check_constraints()


def migrate(targets: Migrations = ()) -> None:
    """Forward to `targets`, or all the way."""
    executor = MigrationExecutor(connection, settle_keys)
    last_of_each_app = dict(sorted(targets))  # an earlier one would be taken as an order to go back
    executor.migrate(list(last_of_each_app.items()) or executor.loader.graph.leaf_nodes())
    if not targets:
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def settle_keys(*progress: object) -> None:
    """Between the migrations of one transaction: PostgreSQL alters no table whose foreign keys await their check."""
    if connection.vendor == "postgresql":
        connection.check_constraints()


@contextmanager
def _lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # Taken before connecting, since two connections that switch a new file to WAL together fail at once.
        with Path(f"{connection.settings_dict['NAME']}.lock").open("a") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [TURN_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [TURN_LOCK])
