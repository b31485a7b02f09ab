"""Run by `binary.py`: writes a file's tables beside it, as JSON Lines. Each kind loads only its own library."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

# A file's name, and its lines.
Outputs = Iterator[tuple[str, Iterator[Any]]]


def cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # a lower cap is in force already
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def sheets(path: Path) -> Outputs:
    """Each visible sheet, with one `[row number, cells]` a line."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook, files = CalamineWorkbook.from_path(path), {}
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
            if sheet.start is not None:
                files[about.name] = f"{index}.jsonl"
                rows = enumerate(([as_text(cell) for cell in row] for row in sheet.iter_rows()), 1)
                yield files[about.name], (row for row in rows if any(map(str.strip, row[1])))
    yield "names.json", iter([files])


def parquet(path: Path) -> Outputs:
    # Their pools of memory and of threads reserve more than the cap allows.
    os.environ.update(ARROW_DEFAULT_MEMORY_POOL="system", OPENBLAS_NUM_THREADS="1")
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(path, pre_buffer=False, buffer_size=2**20)
    about = orjson.loads((file.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
    features = about.get("info", {}).get("features", {}).items()
    # Hugging Face numbers the classes, and gives -1 to a row that has none.
    classes = {key: dict(enumerate(it["names"])) for key, it in features if "names" in it and it.get("_type")}
    rows = (row for batch in file.iter_batches(256, use_threads=False) for row in batch.to_pylist())
    yield (
        "rows.jsonl",
        (row | {key: names.get(row[key]) for key, names in classes.items() if key in row} for row in rows),
    )


def as_json(value: object) -> str:
    """Older writers store text as bytes. Other bytes, such as a picture, are no cell."""
    with suppress(UnicodeDecodeError):
        return value.decode() if isinstance(value, bytes) else str(value)
    return ""


if __name__ == "__main__":
    kind, path, room = sys.argv[1], Path(sys.argv[2]), int(sys.argv[4])
    cap_memory(int(sys.argv[3]))
    for name, lines in (sheets if kind == "workbook" else parquet)(path):
        with path.with_name(name).open("wb") as output:
            for line in lines:
                if (room := room - output.write(orjson.dumps(line, as_json, orjson.OPT_APPEND_NEWLINE))) < 0:
                    sys.exit("The file holds too much.")
