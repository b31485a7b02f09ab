"""Excel workbooks.

A few kilobytes can describe a sheet that fills any memory: one cell in the far corner, or one long string named in a
million cells. The library would abort its whole process, so it runs in one of its own, under a cap.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers.layouts import HEADER_SEARCH_ROWS, Layout, Problem, Record, Records, grid_layouts

SECONDS = 120
_SCRIPT = Path(__file__).with_name("workbook_process.py")


def layouts(stream: IO[bytes], unpacked_size: int, cleanup: ExitStack) -> Iterator[Layout]:
    folder = Path(cleanup.enter_context(TemporaryDirectory()))
    workbook = folder / "workbook.xlsx"
    stream.seek(0)
    with workbook.open("wb") as copy:
        copyfileobj(stream, copy)
    memory = min(512 * limits.MB + 4 * unpacked_size, 2048 * limits.MB)
    command = [sys.executable, "-P", str(_SCRIPT), str(workbook), str(memory), str(limits.UNPACKED_BYTES)]
    try:
        subprocess.run(command, check=True, capture_output=True, timeout=SECONDS)
    except subprocess.SubprocessError:
        message = "The workbook is damaged, or too large to open. Save its table as “CSV UTF-8” and import that."
        raise InputError(message, "file") from None
    sheets = [(sheet, list(islice(_rows(sheet), HEADER_SEARCH_ROWS))) for sheet in sorted(folder.glob("*.jsonl"))]
    # Notes have a single column; they go last, so that a table's headers are the ones offered to choose from.
    sheets.sort(key=lambda sheet: all(sum(map(bool, cells)) < 2 for _, cells in sheet[1]))
    for sheet, top in sheets:
        yield from grid_layouts(top, partial(_records, sheet, [top for other, top in sheets if other != sheet]))


def _rows(sheet: Path) -> Iterator[Record]:
    with sheet.open("rb") as lines:
        for line in lines:
            number, cells = json.loads(line)
            limits.check_row_length(sum(map(len, cells)), number)
            yield number, cells


def _records(sheet: Path, other_tops: list[list[Record]], header: Record) -> Records:
    yield from (row for row in _rows(sheet) if row[0] > header[0])
    for line, cells in chain.from_iterable(other_tops):
        if cells == header[1]:
            yield Problem(line, "A later sheet has the same columns, and was not read. Put all rows on one sheet.")
