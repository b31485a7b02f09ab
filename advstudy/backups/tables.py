"""Every model's rows, read and written as plain values. The ORM would take minutes over a million answers."""

from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import BinaryField, Model, TextField
from django.db.models.fields import AutoFieldMixin

Rows = Sequence[Sequence[Any]]


class Table:
    def __init__(self, model: type[Model]) -> None:
        self.model = model
        self.name = model._meta.db_table
        self._fields = sorted(model._meta.concrete_fields, key=lambda field: str(field.column))
        self.columns = [str(field.column) for field in self._fields]
        self._binary = [index for index, field in enumerate(self._fields) if isinstance(field, BinaryField)]
        self._counts_ids = isinstance(model._meta.pk, AutoFieldMixin)
        self._quoted_name = connection.ops.quote_name(self.name)
        self._quoted_columns = ", ".join(map(connection.ops.quote_name, self.columns))

    def read(self) -> Iterator[Rows]:
        """In batches of a few megabytes."""
        size = 1 if self._binary else 100 if any(isinstance(field, TextField) for field in self._fields) else 5000
        with connection.chunked_cursor() as cursor:
            cursor.execute(f"SELECT {self._quoted_columns} FROM {self._quoted_name}")
            while rows := cursor.fetchmany(size):
                yield rows

    def write(self, rows: list[list[Any]]) -> None:
        for index in self._binary:
            for row in rows:
                row[index] = None if row[index] is None else b64decode(row[index])
        target = f"{self._quoted_name} ({self._quoted_columns})"
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "sqlite":
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(self.columns))})", rows)
                return
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)

    def last_id(self) -> int | None:
        """Deleted rows count, since a client that asks for answers after some id must never meet that id again."""
        if not self._counts_ids:
            return None
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [self.name])
            else:
                cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", self._id_column)
            return cursor.fetchone()[0]

    def continue_after(self, last_id: int) -> None:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [self.name])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [self.name, last_id])
            else:
                # Unlike setval(), this is undone with the transaction.
                cursor.execute("SELECT pg_get_serial_sequence(%s, %s)", self._id_column)
                cursor.execute(f"ALTER SEQUENCE {cursor.fetchone()[0]} RESTART WITH {int(last_id)}")
                cursor.execute("SELECT nextval(pg_get_serial_sequence(%s, %s))", self._id_column)

    @property
    def _id_column(self) -> list[str]:
        return [self._quoted_name, str(self.model._meta.pk.column)]


def all_tables() -> list[Table]:
    return [Table(model) for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


@contextmanager
def snapshot() -> Iterator[None]:
    """One moment's view of the database, which holds up no writer. Django's atomic() would take SQLite's write lock."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def refilling() -> Iterator[None]:
    """A transaction in which foreign keys are checked once, at the end, and not row by row."""
    if connection.vendor == "sqlite":
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
            connection.check_constraints()
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
            [[table.name for table in all_tables()]],
        )
        keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")
        cursor.execute("ANALYZE")


def empty_all() -> None:
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), [table.name for table in all_tables()]))
