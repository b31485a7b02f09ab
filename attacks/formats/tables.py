"""The one table reader: any supported file becomes rows of named cells, each with its line number.

with open_table(file, {"text": ["text", "review"], "label": ["label"]}, required=["text"], options=options) as table:
    for row in table:
        row.line, row["text"], row["label"]
"""

import gzip
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO, TypeVar

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.file_options import FileOptions
from attacks.formats.headers import Names, role_positions, unless_headed_by_data
from attacks.formats.readers.detection import find_layouts
from attacks.formats.readers.encodings import GUESSED
from attacks.formats.readers.layouts import SEVERAL_VALUES, Layout, Problem, quoted
from attacks.formats.readers.sources import Source

__all__ = ["MissingColumns", "Problem", "Row", "Table", "open_table"]

ACCENTED_WORDS_SHOWN = 5
T = TypeVar("T")


_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


class Row(dict[str, str]):
    """A cell for every role, exactly as written; empty where the file has none."""

    __slots__ = ("line",)
    line: int


class Table:
    """May be read any number of times. Each reading lists the rows it left out in `problems`."""

    def __init__(self, layout: Layout, roles: Collection[str], positions: Mapping[str, int]) -> None:
        names = [" ".join(header.split()) for header in layout.headers]  # a form would not give a line break back
        self.headers = list(filter(None, names))
        self.columns = {role: names[position] for role, position in positions.items()}
        self.unused = [name for position, name in enumerate(names) if name and position not in positions.values()]
        self.encoding, self.sheet, self.sheets = layout.encoding, layout.sheet, list(layout.sheets)
        self.header_row = layout.header_row
        self.problems: list[Problem] = []
        self._layout = layout
        self.notes = [note] if (note := self._how_read()) else []  # what a user should know of how it was read
        self._empty_row = dict.fromkeys(roles, "")
        self._positions = dict(positions)
        self._places = {name: position for position, name in enumerate(names)}

    def also_read(self, header: str, role: str) -> None:
        """From now on, rows have this unused column too."""
        self.unused.remove(header)
        self._positions[role], self._empty_row[role] = self._places[header], ""

    def cells_under(self, headers: Collection[str]) -> Iterator[tuple[str, str]]:
        """Row by row, each with its header. A header that is taken out of `headers` meanwhile is read no further."""
        records = (record[1] for record in self._layout.records() if not isinstance(record, Problem))
        while headers and (cells := next(records, None)) is not None:
            yield from [(name, cells[self._places[name]]) for name in headers if self._places[name] < len(cells)]

    def _how_read(self) -> str:
        others = [name for name in self.sheets if name != self.sheet]
        guessed = self._accented_words() if self.encoding in GUESSED else []
        sentences = {
            f"Read “{self.sheet}”, and not {quoted(others)}.": others,
            f"Read as {self.encoding}, it has {quoted(guessed)}. If that is misspelt, name another encoding.": guessed,
            f"Line {self.header_row} is the header.": (self.header_row or 0) > 1,
            "There is no header row.": self.header_row == 0,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)

    def _accented_words(self) -> list[str]:
        """The first few, which show at a glance whether a guessed encoding is the right one."""
        cells = (cell for record in self._layout.records() if not isinstance(record, Problem) for cell in record[1])
        words = (word for cell in cells if not cell.isascii() for word in cell.split() if not word.isascii())
        return list(dict.fromkeys(islice(words, ACCENTED_WORDS_SHOWN)))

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
            elif SEVERAL_VALUES in row.values():
                role = next(role for role, cell in row.items() if cell == SEVERAL_VALUES)
                self.leave_out(line, f"The row has several values for the {role.replace('_', ' ')}.")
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


class MissingColumns(InputError):
    """Carries the table as far as it was understood, and the other options that may help, for the user to choose."""

    def __init__(self, missing: Mapping[str, str], table: Table) -> None:
        self.table, self.roles = table, list(missing)
        helps = {"sheet": len(table.sheets) > 1, "header_row": table.header_row is not None}
        self.options = [name for name in helps if helps[name]]
        wanted = " or ".join(f"the {role.replace('_', ' ')} (such as “{name}”)" for role, name in missing.items())
        sentences = [f"No column was found for {wanted}. The file's columns are: {quoted(table.headers) or 'none'}."]
        if table.header_row:
            sentences.append(f"If line {table.header_row} is a row like the others, set the header row to 0.")
        elif table.header_row == 0:
            sentences.append("It seems to have no header row. If it has, set the header row to that line.")
        if helps["sheet"]:
            sentences.append(f"That is “{table.sheet}”, one of {quoted(table.sheets)}.")
        super().__init__(" ".join(sentences), "file")

    @property
    def switches(self) -> str:
        """The sentence that tells the user of a command what to do."""
        columns = " and ".join(f"--{role}-column" for role in self.roles)
        return f"Choose with {', or '.join([columns, *(f'--{name}' for name in self.options)])}.".replace("_", "-")


@contextmanager
def open_table(
    file: IO[bytes],
    roles: Names,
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
            layouts = find_layouts(Source(file, options, cleanup))
            if options.header_row is None:
                layouts = unless_headed_by_data(layouts, roles, picked)
            layout, positions = _choose(layouts, names, needed, options)
            yield Table(layout, roles, positions)
    except UnicodeError:
        raise InputError("The file is not text in that encoding.", "encoding") from None
    except _DAMAGE:
        raise InputError("The file is damaged or cut short, and cannot be unpacked.", "file") from None


def _choose(
    layouts: Iterator[Layout], names: Names, needed: Sequence[str], options: FileOptions
) -> tuple[Layout, dict[str, int]]:
    """The first layout that has the needed columns. Failing that, the refusal describes the likeliest table."""
    nearest: dict[str, tuple[Layout, dict[str, int]]] = {}  # by sheet
    for layout in layouts:
        if options.sheet and not layout.sheets and not nearest:
            raise InputError("The file holds one table, with no sheet or list to choose.", "sheet")
        if options.header_row is not None and layout.header_row is None:
            raise InputError("This kind of file names its own columns, and has no header row to choose.", "header_row")
        positions = role_positions(layout.headers, names)
        for role, place in layout.roles.items():
            if role in needed and not options.columns.get(role) and place not in positions.values():
                positions[role] = place
        if all(role in positions for role in needed):
            for position in positions.values():
                if (header := layout.headers[position]) in layout.headers[position + 1 :]:
                    raise InputError(f"Two columns are called “{header.strip()}”. Rename one.", "file")
            return layout, {role: positions[role] for role in names if role in positions}
        if layout.sheet not in nearest or not nearest[layout.sheet][0].headers:
            nearest[layout.sheet] = layout, positions
    if not nearest and options.header_row:
        raise InputError(f"No row of the file starts on line {options.header_row}.", "header_row")
    if not nearest:
        raise InputError("The file is empty.", "file")
    layout, positions = max(nearest.values(), key=lambda found: (len(found[0].headers) > 1, found[0].size))
    table = Table(layout, positions, positions)
    if not layout.headers:
        list(table)
        raise table.refusal("The file has no rows that can be read.")
    raise MissingColumns({role: names[role][0] for role in needed if role not in positions}, table)
