"""The one table reader: any supported file becomes rows of named cells, each with its line number.

with open_table(file, {"text": ["text", "review"], "label": ["label"]}, required=["text"], options=options) as table:
    for row in table:
        row.line, row["text"], row["label"]
"""

import gzip
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, TypeVar

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.file_options import FileOptions
from attacks.formats.readers.detection import find_layouts
from attacks.formats.readers.layouts import Layout, Problem

__all__ = ["MissingColumns", "Problem", "Row", "Table", "open_table"]

T = TypeVar("T")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


class Row(dict[str, str]):
    """A cell for every role, exactly as written; empty where the file has none."""

    __slots__ = ("line",)
    line: int


class MissingColumns(InputError):
    """Carries the file's headers, for the user to choose from."""

    def __init__(self, missing: Mapping[str, str], headers: Sequence[str], columns: Mapping[str, str]) -> None:
        self.headers = [header.strip() for header in headers if header.strip()]
        self.columns = dict(columns)
        self.roles = list(missing)
        wanted = " or ".join(f"the {role.replace('_', ' ')} (such as “{name}”)" for role, name in missing.items())
        found = ", ".join(f"“{header[:40]}”" for header in self.headers[:20]) or "none"
        super().__init__(f"No column was found for {wanted}. The file's columns are: {found}.", "file")


class Table:
    """May be read any number of times. Each reading lists the rows it left out in `problems`."""

    def __init__(self, layout: Layout, roles: Collection[str], positions: Mapping[str, int]) -> None:
        self.headers = [header.strip() for header in layout.headers if header.strip()]
        self.columns = {role: layout.headers[position].strip() for role, position in positions.items()}
        self.problems: list[Problem] = []
        self.notes: list[str] = []  # what a user should know of how it was read
        self._layout = layout
        self._empty_row = dict.fromkeys(roles, "")
        self._positions = positions

    def __iter__(self) -> Iterator[Row]:
        self.problems = []
        positions, width = list(self._positions.items()), len(self._layout.headers)
        headers = {role: self._layout.headers[position] for role, position in positions}
        repeated_header = self._empty_row | headers
        for record in self._layout.records():
            if isinstance(record, Problem):
                self.leave_out(*record)
                continue
            line, cells = record
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            row = Row(self._empty_row)
            row.line = line
            for role, position in positions:
                row[role] = cells[position]
            if row == repeated_header:
                self.leave_out(line, "The row repeats the header.")
            else:
                yield row

    def parse(self, convert: Callable[[Row], T]) -> Iterator[T]:
        """Each row converted. One for which `convert` raises `InputError` is left out, with that message."""
        for row in self:
            try:
                converted = convert(row)
            except InputError as error:
                self.leave_out(row.line, str(error))
            else:
                yield converted

    def leave_out(self, line: int, message: str) -> None:
        self.problems.append(Problem(line, message))
        if len(self.problems) > limits.PROBLEMS:
            raise self.refusal(f"More than {limits.PROBLEMS:,} rows cannot be read.")

    def refusal(self, reason: str) -> InputError:
        examples = "".join(f" Line {line}: {message}" for line, message in self.problems[:3])
        return InputError(reason + examples, "file")


@contextmanager
def open_table(
    file: IO[bytes],
    roles: Mapping[str, Sequence[str]],
    *,
    required: Collection[str],
    options: FileOptions,
) -> Iterator[Table]:
    """Reads a seekable binary file.

    `roles` gives each role's usual headers, best first. The user's own choice, in `options`, takes their place.
    """
    chosen = options.columns
    if unknown := chosen.keys() - roles.keys():
        raise InputError(f"There is no “{min(unknown)}” column to choose. Choose from: {', '.join(roles)}.", "columns")
    picked = {role: [header] for role, header in chosen.items() if header}
    usual = {role: headers for role, headers in roles.items() if role not in chosen or role in required}
    names = picked | {role: headers for role, headers in usual.items() if role not in picked}
    needed = [role for role in names if role in picked or role in required]
    try:
        with ExitStack() as cleanup:
            layout, positions = _choose(find_layouts(file, cleanup), names, needed)
            yield Table(layout, roles, positions)
    except UnicodeError:
        raise InputError("The file is not UTF-8 text. Save it as “CSV UTF-8” or as .xlsx.", "file") from None
    except _DAMAGE:
        raise InputError("The file is damaged or cut short, and cannot be unpacked.", "file") from None


def header_key(header: str) -> str:
    """`Original Text`, `original_text` and `originalText` are one header."""
    plain = unicodedata.normalize("NFKC", header[: 2 * limits.NAME_CHARACTERS]).casefold()
    return _NOT_ALPHANUMERIC.sub("", plain) or plain.strip()


def _choose(
    layouts: Iterator[Layout], names: Mapping[str, Sequence[str]], needed: Sequence[str]
) -> tuple[Layout, dict[str, int]]:
    nearest: tuple[Layout, dict[str, int]] | None = None
    for layout in layouts:
        keys = [header_key(header) for header in layout.headers[: limits.COLUMNS]]
        positions = _positions(layout.headers, keys, names)
        if all(role in positions for role in needed):
            for position in positions.values():
                if (header := layout.headers[position]) in layout.headers[position + 1 :]:
                    raise InputError(f"Two columns are called “{header.strip()}”. Rename one.", "file")
            return layout, positions
        if nearest is None or (not nearest[0].headers and layout.headers):
            nearest = layout, positions
    if nearest is None:
        raise InputError("The file is empty.", "file")
    layout, positions = nearest
    if not layout.headers:
        table = Table(layout, (), {})
        list(table)
        raise table.refusal("The file has no rows that can be read.")
    columns = {role: layout.headers[position].strip() for role, position in positions.items()}
    raise MissingColumns({role: names[role][0] for role in needed if role not in positions}, layout.headers, columns)


def _positions(headers: Sequence[str], keys: Sequence[str], names: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """A column serves one role, and earlier roles choose first."""
    positions: dict[str, int] = {}
    for role, candidates in names.items():
        for name in candidates:
            key = header_key(name)
            free = [place for place, other in enumerate(keys) if other == key and place not in positions.values()]
            if free:
                positions[role] = next((place for place in free if headers[place].strip() == name), free[0])
                break
    return positions
