"""What the two import commands share."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attacks.errors import InputError
from attacks.formats.tables import MissingColumns
from attacks.management.base import progress_bar
from attacks.services.imports.staging import InProcess

PROBLEMS_SHOWN = 50


def add_file_arguments(parser: ArgumentParser, roles: Sequence[str]) -> None:
    parser.add_argument("file", type=Path, help="CSV, TSV, JSON, JSON Lines or xlsx; it may be packed with gzip")
    group = parser.add_argument_group(
        "columns", 'Only for unusual headers. With no header row, give "column 1" and so on.'
    )
    for role in roles:
        group.add_argument(f"--{role}-column", metavar="HEADER")


@contextmanager
def file_arguments(options: dict[str, Any], roles: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The arguments that both import services take."""
    path: Path = options["file"]
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Pack a folder with tar or zip first.")
    columns = {role: header for role in roles if (header := options[f"{role}_column"]) is not None}
    with path.open("rb") as file, progress_bar("Importing") as report:
        try:
            yield {"file": file, "name": options["name"], "columns": columns, "progress": InProcess(report)}
        except MissingColumns as error:
            switches = " and ".join(f"--{role}-column" for role in error.roles)
            raise InputError(f"{error} Choose with {switches}.") from None


def describe_reading(result: dict[str, Any]) -> list[str]:
    problems = result["problems"]
    lines = ["Columns: " + ", ".join(result["columns"].values())]
    lines += result["notes"]
    if problems:
        lines.append(f"Left out ({len(problems):,}):")
        lines += [f"  line {problem['line']}: {problem['message']}" for problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        lines.append("  ... Run this again with --json for the whole list; nothing will be stored twice.")
    return lines
