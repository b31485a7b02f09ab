import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from advstudy.backups import contents
from advstudy.backups.file import restore_backup
from attacks.errors import InputError
from attacks.management import base


class Command(base.Command):
    help = "Fill the database from a backup, made on SQLite or on PostgreSQL. Stop the server and workers first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="made by 'advstudy backup', or - for a pipe")
        parser.add_argument("--replace", action="store_true", help="erase whatever the database now holds")

    def run(self, **options: Any) -> dict[str, Any]:
        def guard() -> None:
            if not options["replace"] and any((counts := contents.in_database()).values()):
                raise InputError(
                    f"This installation already holds data ({contents.in_words(counts)}). "
                    "To erase it and restore the backup in its place, pass --replace."
                )

        source = nullcontext(sys.stdin.buffer) if options["file"] == "-" else Path(options["file"]).open("rb")  # noqa: SIM115
        with source as file, base.progress_bar("Restoring", "row") as report:
            header = restore_backup(file, guard=guard, progress=report)
        return {"made_at": header["made_at"], **contents.in_database()}

    def describe(self, result: dict[str, Any]) -> str:
        return f"Restored the backup of {result['made_at']} ({contents.in_words(result)})."
