import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from advstudy.backups import contents
from advstudy.backups.file import write_backup
from attacks.errors import InputError
from attacks.management import base


class Command(base.Command):
    help = "Write the whole database to one file. It is safe while volunteers answer."
    needs_database = False  # a backup must neither create a database nor change one

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", nargs="?", default=".", help="a file, a folder for a dated file, or - for a pipe (default: here)"
        )
        parser.add_argument("--replace", action="store_true", help="overwrite the file if it exists")

    def run(self, **options: Any) -> dict[str, Any] | None:
        _require_data()
        path, piped = Path(options["file"]), options["file"] == "-"
        if piped and sys.stdout.isatty():
            raise InputError("A backup is not text. Send it to a file or a pipe.")
        if not piped and path.is_dir():
            path /= f"advstudy-{timezone.now():%Y-%m-%d-%H%M%S}.backup"
        output = nullcontext(sys.stdout.buffer) if piped else _whole_or_absent(path, replace=options["replace"])
        with output as file, base.progress_bar("Backing up", "row") as report:
            header = write_backup(file, progress=report)
        return None if piped else {"file": str(path), "bytes": path.stat().st_size, **contents.in_backup(header)}

    def describe(self, result: dict[str, Any]) -> str:
        return f"Wrote {result['file']} ({contents.in_words(result)})."


def _require_data() -> None:
    """Or a cron job that lacks a variable would replace a good backup with an empty one."""
    where = connection.settings_dict["NAME"]
    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise InputError(
            f"The database {where} is from an earlier advstudy. Back it up with that, or run 'advstudy migrate'."
        )
    if not executor.loader.applied_migrations or not any(contents.in_database().values()):
        raise InputError(f"The database {where} is empty. Check ADVSTUDY_HOME and DATABASE_URL.")


@contextmanager
def _whole_or_absent(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    """Only its owner may read the file, since it holds private links, panel ids and password hashes."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if path.exists() and not (replace and path.is_file()):
        raise InputError(f"{path} exists. Choose another name{', or pass --replace' * path.is_file()}.")
    with TemporaryDirectory(dir=path.parent, prefix=".advstudy-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
