import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.db import connection

from advstudy.backups import contents
from advstudy.backups.file import dated_name, whole_or_absent, write_backup
from attacks import schema
from attacks.errors import InputError
from attacks.management import base
from attacks.schema import Schema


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
            path /= dated_name("advstudy")
        output = nullcontext(sys.stdout.buffer) if piped else whole_or_absent(path, replace=options["replace"])
        with output as file, base.progress_bar("Backing up", "row") as report:
            header = write_backup(file, progress=report)
        return None if piped else {"file": str(path), "bytes": path.stat().st_size, **contents.in_backup(header)}

    def describe(self, result: dict[str, Any]) -> str:
        return f"Wrote {result['file']} ({contents.in_words(result)})."


def _require_data() -> None:
    """Or a cron job that lacks a variable would replace a good backup with an empty one."""
    schema.check(refuse=[Schema.NEWER])
    if not any(contents.in_database().values()):
        where = connection.settings_dict["NAME"]
        raise InputError(f"The database {where} is empty. Check ADVSTUDY_HOME and DATABASE_URL.")
