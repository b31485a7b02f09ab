"""The backup file: gzipped JSON Lines. A header, then [table, rows] in batches, then the last id of each table."""

import gzip
import json
import os
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.db import DataError, IntegrityError, ProgrammingError
from django.utils import timezone

from advstudy.backups.database import (
    DatabaseTable,
    drop_all,
    keeping_last_ids,
    lock_all,
    refilling,
    snapshot,
    tables_after,
)
from annotation.services.erasure import erase_again, erased_tokens
from attacks import schema
from attacks.errors import InputError
from attacks.schema import Schema

FORMAT = "advstudy backup"
FORMAT_VERSION = 1
LONGEST_HEADER = 1_000_000
NOT_A_BACKUP = "This is not a file made by 'advstudy backup', or it is damaged. Nothing was changed."
# Sign-ins, good and failed: they hold session keys and addresses, and mean nothing on another day.
APPS_LEFT_OUT = ("sessions", "axes")
# Where each app stood in 0.1.0, whose backups list no migrations.
FIRST_RELEASE = [
    *[(app, "0001_initial") for app in ("advstudy", "annotation", "attacks")],
    ("auth", "0012_alter_user_first_name_max_length"),
    ("contenttypes", "0002_remove_content_type_name"),
]
# gzip checks its sum only at the end, so damage may first show as rows that make no sense.
_SIGNS_OF_DAMAGE = (
    *(gzip.BadGzipFile, zlib.error, EOFError),
    *(ValueError, LookupError, TypeError, OverflowError, ProgrammingError),
)

OnRows = Callable[[int, int], object]


def write_backup(file: IO[bytes], *, progress: OnRows = lambda done, total: None) -> dict[str, Any]:
    """Gives the header, which says when the backup was made and how many rows each table had."""
    migrations = _kept(schema.applied())
    tables = tables_after(migrations)
    with snapshot(), gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:

        def put(line: object) -> None:
            packed.write(json.dumps(line, default=_as_text, separators=(",", ":")).encode() + b"\n")

        rows = {name: table.model._base_manager.count() for name, table in tables.items()}
        header = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "advstudy": version("advstudy"),
            "made_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": migrations,
            "columns": _columns(tables),
            "rows": rows,
        }
        put(header)
        done = 0
        for name, table in tables.items():
            for batch in table.read():
                put([name, batch])
                progress(done := done + len(batch), sum(rows.values()))
        put({name: table.last_id() for name, table in tables.items()})
    return header


def restore_backup(
    file: IO[bytes], *, guard: Callable[[], object] = lambda: None, progress: OnRows = lambda done, total: None
) -> dict[str, Any]:
    """All or nothing. `guard` may refuse by raising; it is called once nobody else can write.

    An older backup is loaded into the tables of its day, and migrated forward. Answers that the database knows to
    have been erased stay erased.
    """
    with gzip.GzipFile(fileobj=file, mode="rb") as packed:
        header, migrations, tables = _read_header(packed)
        present = tables_after(schema.applied())
        try:
            with schema.all_or_nothing():
                lock_all(present)
                guard()
                erased = erased_tokens()
                if migrations == _kept(schema.applied()):
                    with refilling(present):
                        _load(packed, tables, header, progress)
                else:
                    drop_all(present)
                    schema.migrate(migrations)
                    with refilling(tables):
                        _load(packed, tables, header, progress)
                    with keeping_last_ids():
                        schema.migrate()
                erase_again(erased)
        except (DataError, IntegrityError) as error:
            raise InputError(f"The database refused part of the backup, so nothing was changed: {error}") from error
    return header


def dated_name(prefix: str) -> str:
    return f"{prefix}-{timezone.now():%Y-%m-%d-%H%M%S}.backup"


@contextmanager
def whole_or_absent(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    """Only its owner may read the file, since it holds private links, panel ids and password hashes."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if path.exists() and not (replace and path.is_file()):
        hint = ", or pass --replace" if path.is_file() else ""
        raise InputError(f"{path} exists. Choose another name{hint}.")
    with TemporaryDirectory(dir=path.parent, prefix=".advstudy-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _read_header(packed: gzip.GzipFile) -> tuple[dict[str, Any], schema.Migrations, dict[str, DatabaseTable]]:
    with _refusing_damage(NOT_A_BACKUP):
        header = json.loads(packed.readline(LONGEST_HEADER))
        if header["format"] != FORMAT:
            raise InputError(NOT_A_BACKUP)
        migrations = _kept([(app, name) for app, name in header.get("migrations", FIRST_RELEASE)])
        if header["format_version"] != FORMAT_VERSION or schema.compare(migrations) is Schema.NEWER:
            while packed.read(LONGEST_HEADER):  # to the checksum, since a wrong byte can pass for a later version
                pass
            raise InputError(
                f"This backup was made by advstudy {header['advstudy']}, which is later than this one. "
                "Install that version to restore it. Nothing was changed."
            )
        tables = tables_after(migrations)
        if not tables or header["columns"] != _columns(tables):
            raise InputError(NOT_A_BACKUP)
    return header, migrations, tables


@contextmanager
def _refusing_damage(message: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(message) from error


@_refusing_damage("This backup is damaged or cut short, so nothing was changed.")
def _load(packed: gzip.GzipFile, tables: dict[str, DatabaseTable], header: dict[str, Any], progress: OnRows) -> None:
    done, total = 0, sum(header["rows"].values())
    while isinstance(line := json.loads(packed.readline()), list):
        name, batch = line
        tables[name].write(batch)
        progress(done := done + len(batch), total)
    if packed.read(1) or done != total:  # reading past the end is what makes gzip compare its checksum
        raise EOFError
    for name, table in tables.items():
        if line[name]:
            table.continue_after(line[name])


def _kept(migrations: schema.Migrations) -> schema.Migrations:
    return sorted(key for key in migrations if key[0] not in APPS_LEFT_OUT)


def _columns(tables: dict[str, DatabaseTable]) -> dict[str, list[str]]:
    return {name: table.columns for name, table in tables.items()}


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))  # in UTC, and spelt as Django does for SQLite, which compares text
    if isinstance(value, bytes):
        return b64encode(value).decode()
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")
