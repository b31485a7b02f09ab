"""Excel workbooks and Parquet files.

A few kilobytes can describe a table that fills any memory: one cell in the far corner, or one long string named in a
million cells. A library would abort its whole process, so it runs in one of its own, under a cap.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.file_options import FileOptions
from attacks.formats.readers import json_rows
from attacks.formats.readers.grids import grid_layouts
from attacks.formats.readers.layouts import HEADER_SEARCH_ROWS, Layout, Record, sheet_layouts
from attacks.formats.readers.sources import Source

SECONDS = 120
MEMORY = 2048 * limits.MB
_SCRIPT = Path(__file__).with_name("binary_process.py")


def workbook_layouts(source: Source, unpacked_size: int) -> Iterator[Layout]:
    folder = _convert(source, "workbook", min(512 * limits.MB + 4 * unpacked_size, MEMORY))
    names = json.loads((folder / "names.json").read_bytes())
    return sheet_layouts(source, {name: partial(_layouts, folder / file) for name, file in names.items()})


def parquet_layouts(source: Source) -> Iterator[Layout]:
    rows = source.cleanup.enter_context((_convert(source, "Parquet file", MEMORY) / "rows.jsonl").open("rb"))
    return json_rows.line_layouts(Source(rows, FileOptions(encoding="utf-8"), source.cleanup))


def _convert(source: Source, kind: str, memory: int) -> Path:
    path = Path(source.cleanup.enter_context(TemporaryDirectory())) / "table.xlsx"
    with path.open("wb") as copy:
        copy.writelines(source.blocks())
    room = limits.room_to_unpack(path.stat().st_size)
    command = [sys.executable, "-P", str(_SCRIPT), kind, str(path), str(memory), str(room)]
    try:
        subprocess.run(command, check=True, capture_output=True, timeout=SECONDS)
    except subprocess.SubprocessError:
        message = f"The {kind} is damaged, or too large to open. Save its table as CSV and import that."
        raise InputError(message, "file") from None
    return path.parent


def _layouts(sheet: Path, source: Source) -> Iterator[Layout]:
    top = list(islice(_rows(sheet, after=(source.options.header_row or 0) - 1), HEADER_SEARCH_ROWS))
    return grid_layouts(top, lambda header: _rows(sheet, after=header[0]), source.options.header_row)


def _rows(sheet: Path, after: int) -> Iterator[Record]:
    with sheet.open("rb") as lines:
        for number, cells in map(json.loads, lines):
            limits.check_row_length(sum(map(len, cells)), number)
            if number > after:
                yield number, cells
