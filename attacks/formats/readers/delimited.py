"""CSV and TSV, with commas, tabs, semicolons or bars."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, islice
from statistics import median_low
from typing import IO

from attacks.formats import limits
from attacks.formats.formulas import unguard
from attacks.formats.readers.grids import grid_layouts
from attacks.formats.readers.layouts import (
    HEADER_SEARCH_ROWS,
    Layout,
    Problem,
    Record,
    Records,
    UnclosedQuote,
    is_blank,
)
from attacks.formats.readers.sources import Source

SEPARATORS = "\t,;|"
_BAD_QUOTE = 'A quotation mark is out of place. Inside a quoted text, write it twice ("").'
# Code fences, and the progress bar and summary that people paste below a TextAttack log.
_DECORATION = re.compile(r"```\w*$|\+-[-+]+\+$|\| .* \|$|\[Succeeded / Failed / Skipped / Total\]")

csv.field_size_limit(limits.ROW_CHARACTERS + 1)


def layouts(source: Source) -> Iterator[Layout]:
    tops = {grid: grid.top() for grid in (Grid(source, separator) for separator in SEPARATORS)}
    for grid in sorted(tops, key=lambda grid: _evenness(tops[grid]), reverse=True):
        yield from grid_layouts(tops[grid], partial(_records, grid), source.options.header_row)


@dataclass(frozen=True)
class Grid:
    source: Source
    separator: str
    quoted: bool = True
    spaced: bool = False  # a space follows each separator

    def rows(self) -> Records:
        start, length, last = 1, 0, ""

        def lines(text: IO[str]) -> Iterator[str]:
            nonlocal length, last
            while line := text.readline(limits.ROW_CHARACTERS + 1):
                length += len(line)
                limits.check_row_length(length, start)
                yield (last := line)

        with self.source.text() as text:
            reader = csv.reader(
                lines(text),
                delimiter=self.separator,
                quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
                skipinitialspace=self.spaced,
                strict=True,
            )
            for count in range(limits.ROWS + 2):
                limits.check_rows(count)
                try:
                    yield start, next(reader)
                except StopIteration:
                    return
                except csv.Error as error:
                    # Once a broken row has run over its line, where the next one begins is anyone's guess.
                    if reader.line_num > start or str(error) == "unexpected end of data":
                        raise UnclosedQuote(start, mid_line=not last.endswith(("\r", "\n"))) from None
                    yield Problem(start, _BAD_QUOTE)
                start, length = reader.line_num + 1, 0

    def top(self) -> list[Record]:
        found: list[Record] = []
        rows = dropwhile(lambda row: row[0] < (self.source.options.header_row or 0), replace(self, spaced=True).rows())
        with suppress(UnclosedQuote):  # a sign of the wrong separator; with the right one it is met again, and reported
            found.extend(row for row in islice(rows, HEADER_SEARCH_ROWS) if not isinstance(row, Problem))
        return found

    def quotes_are_sound(self, width: int) -> bool:
        """Not if they are broken, nor if they join lines that are each a whole row."""
        joins_lines = False
        try:
            for row in self.rows():
                if isinstance(row, Problem):
                    return False
                joins_lines = joins_lines or any("\n" in cell and self.separator in cell for cell in row[1])
        except UnclosedQuote as error:
            if error.mid_line:
                raise
            return False
        lines = (row[1] for row in replace(self, quoted=False).rows() if not isinstance(row, Problem))
        rows = dropwhile(lambda cells: len(cells) < width, lines)  # past any title
        return not (joins_lines and all(len(cells) >= width or is_blank(cells) for cells in rows))


def _evenness(top: list[Record]) -> tuple[int, int]:
    """How well a separator fits: the number of rows that it cuts to the usual width, and that width."""
    widths = [len(cells) for _, cells in top if len(cells) > 1]
    usual = median_low(widths or [0])
    return widths.count(usual), usual


def _records(grid: Grid, header: Record) -> Records:
    header_line, headers = header
    width = max(index for index, name in enumerate(headers, 1) if name.strip())
    grid = replace(grid, spaced=_is_spaced(grid, header_line))
    # Spreadsheets and pandas quote their tab-separated files. Corpora such as GLUE's do not, and texts may open with ".
    if grid.separator == "\t" and not grid.quotes_are_sound(width):
        grid = replace(grid, quoted=False)
    guarded = _is_our_export(grid.source.stream)
    for row in grid.rows():
        if row[0] <= header_line:
            continue
        if isinstance(row, Problem):
            yield row
            continue
        line, cells = row
        if is_blank(cells) or (is_blank(cells[1:]) and _DECORATION.match(cells[0].strip())):
            continue
        if len(cells) > width and not is_blank(cells[width:]):
            hint = f"A text that holds {grid.separator!r} must be in quotation marks."
            yield Problem(line, f"The row has {len(cells)} cells but the header has {width}. {hint}")
        else:
            yield line, [unguard(cell) for cell in cells] if guarded else cells


def _is_spaced(grid: Grid, header_line: int) -> bool:
    """The header decides, so that elsewhere a text's own leading space is kept."""
    header = next((row for row in grid.rows() if row[0] >= header_line), None)
    if header is None or isinstance(header, Problem):
        return False
    return all(cell.startswith(" ") for cell in header[1][1:] if cell)


def _is_our_export(stream: IO[bytes]) -> bool:
    """Other programs seldom quote the first header after a byte-order mark, and their apostrophes are their own."""
    stream.seek(0)
    return stream.read(4) == codecs.BOM_UTF8 + b'"'
