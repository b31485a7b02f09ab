"""The backup file: gzipped JSON Lines. A header, then [table, rows] in batches, then the last id of each table."""

import gzip
import json
import zlib
from base64 import b64encode
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import version
from typing import IO, Any

from django.db import DataError, IntegrityError, ProgrammingError
from django.utils import timezone

from advstudy.backups.tables import Table, all_tables, empty_all, refilling, snapshot
from attacks.errors import InputError

FORMAT = "advstudy backup"
FORMAT_VERSION = 1
LONGEST_HEADER = 1_000_000
# Sign-ins, good and failed: they hold session keys and addresses, and mean nothing on another day.
APPS_LEFT_OUT = ("sessions", "axes")
# gzip checks its sum only at the end, so damage may first show as rows that make no sense.
_SIGNS_OF_DAMAGE = (
    *(gzip.BadGzipFile, zlib.error, EOFError),
    *(ValueError, LookupError, TypeError, OverflowError, ProgrammingError),
)

Progress = Callable[[int, int], object]


def write_backup(file: IO[bytes], *, progress: Progress = lambda done, total: None) -> dict[str, Any]:
    """Gives the header, which says when the backup was made and how many rows each table had."""
    tables = _kept_tables()
    with snapshot(), gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:

        def put(line: object) -> None:
            packed.write(json.dumps(line, default=_as_text, separators=(",", ":")).encode() + b"\n")

        rows = {name: table.model._base_manager.count() for name, table in tables.items()}
        header = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "advstudy": version("advstudy"),
            "made_at": timezone.now().isoformat(timespec="seconds"),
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
    file: IO[bytes], *, guard: Callable[[], object] = lambda: None, progress: Progress = lambda done, total: None
) -> dict[str, Any]:
    """All or nothing. `guard` may refuse by raising; it is called once nobody else can write."""
    tables = _kept_tables()
    with gzip.GzipFile(fileobj=file, mode="rb") as packed:
        header = _read_header(packed, tables)
        try:
            with refilling():
                guard()
                empty_all()
                _load(packed, tables, sum(header["rows"].values()), progress)
        except InputError:
            raise
        except (DataError, IntegrityError) as error:
            raise InputError(f"The database refused part of the backup, so nothing was changed: {error}") from error
        except _SIGNS_OF_DAMAGE as error:
            raise InputError("This backup is damaged or cut short, so nothing was changed.") from error
    return header


def _read_header(packed: gzip.GzipFile, tables: dict[str, Table]) -> dict[str, Any]:
    try:
        header = json.loads(packed.readline(LONGEST_HEADER))
    except _SIGNS_OF_DAMAGE:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError("This is not a file made by 'advstudy backup', or it is damaged. Nothing was changed.")
    if header.get("format_version") != FORMAT_VERSION or header.get("columns") != _columns(tables):
        raise InputError(
            f"This backup was made by advstudy {header.get('advstudy')}, which stores data differently. "
            "Restore it with that version, then upgrade."
        )
    return header


def _load(packed: gzip.GzipFile, tables: dict[str, Table], total: int, progress: Progress) -> None:
    done = 0
    while isinstance(line := json.loads(packed.readline()), list):
        name, batch = line
        tables[name].write(batch)
        progress(done := done + len(batch), total)
    if packed.read(1) or done != total:  # reading past the end is what makes gzip compare its checksum
        raise EOFError
    for name, table in tables.items():
        if line[name]:
            table.continue_after(line[name])


def _kept_tables() -> dict[str, Table]:
    return {table.name: table for table in all_tables() if table.model._meta.app_label not in APPS_LEFT_OUT}


def _columns(tables: dict[str, Table]) -> dict[str, list[str]]:
    return {name: table.columns for name, table in tables.items()}


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))  # in UTC, and spelt as Django does for SQLite, which compares text
    if isinstance(value, bytes):
        return b64encode(value).decode()
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")
