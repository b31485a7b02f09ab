"""What the commands that read a table share."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from attacks.engine.options import options_of
from attacks.errors import InputError
from attacks.formats.file_options import FileOptions
from attacks.formats.tables import MissingColumns
from attacks.management.base import add_option, progress_bar
from attacks.services.imports.staging import InProcess

PROBLEMS_SHOWN = 50


Options = TypeVar("Options", bound=FileOptions)


def add_file_arguments(parser: ArgumentParser, declared: type[FileOptions]) -> None:
    parser.add_argument("file", type=Path, help="CSV, TSV, JSON, JSON Lines, xlsx or Parquet; it may be packed")
    add_file_options(parser, declared)


def add_file_options(parser: ArgumentParser, declared: type[FileOptions]) -> None:
    for name, option in options_of(declared).items():
        add_option(parser, name, option)
    group = parser.add_argument_group(
        "columns", 'Only for unusual headers. With no header row, they are "column 1" and so on.'
    )
    for role in declared.COLUMNS:
        group.add_argument(f"--{role.replace('_', '-')}-column", metavar="HEADER")


@contextmanager
def file_options(arguments: dict[str, Any], declared: type[Options]) -> Iterator[Options]:
    """What the user chose. A refusal within the block gains the switches that would mend it."""
    columns = {role: header for role in declared.COLUMNS if (header := arguments[f"{role}_column"]) is not None}
    given = {name: arguments[name] for name in options_of(declared) if arguments[name] is not None}
    try:
        yield declared(columns=columns, **given)
    except MissingColumns as error:
        raise InputError(f"{error} {error.switches}") from None
    except InputError as error:
        if error.field in options_of(FileOptions):
            raise InputError(f"{error} Choose with --{error.field.replace('_', '-')}.") from None
        raise


@contextmanager
def file_arguments(arguments: dict[str, Any], declared: type[FileOptions]) -> Iterator[dict[str, Any]]:
    """The arguments that both import services take."""
    path: Path = arguments["file"]
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Pack a folder with tar or zip first.")
    with file_options(arguments, declared) as options, path.open("rb") as file, progress_bar("Importing") as report:
        yield {"file": file, "name": arguments["name"], "options": options, "progress": InProcess(report)}


def describe_reading(result: dict[str, Any]) -> list[str]:
    problems = result["problems"]
    lines = ["Columns: " + ", ".join(result["columns"].values())]
    if unused := result["unused_columns"]:
        lines.append("Columns not used: " + ", ".join(unused))
    if result["encoding"]:
        lines.append(f"Encoding: {result['encoding']}")
    lines += result["notes"]
    if problems:
        lines.append(f"Left out ({len(problems):,}):")
        lines += [f"  line {problem['line']}: {problem['message']}" for problem in problems[:PROBLEMS_SHOWN]]
    if len(problems) > PROBLEMS_SHOWN:
        lines.append("  ... Run this again with --json for the whole list; nothing will be stored twice.")
    return lines
