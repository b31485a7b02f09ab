"""Run by `workbook.py`: writes each visible sheet beside the workbook, one `[row number, cells]` a line."""

import sys
from contextlib import suppress
from pathlib import Path

import orjson
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # a lower cap is in force already
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def write_sheets(path: Path, room: int) -> None:
    workbook = CalamineWorkbook.from_path(path)
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
        if sheet.start is None:
            continue
        with path.with_name(f"{index:06}.jsonl").open("wb") as output:
            for number, row in enumerate(sheet.iter_rows(), 1):
                cells = [as_text(cell) for cell in row]
                if any(map(str.strip, cells)):
                    room -= output.write(orjson.dumps([number, cells], option=orjson.OPT_APPEND_NEWLINE))
                if room < 0:
                    sys.exit("The sheets hold too much.")


if __name__ == "__main__":
    cap_memory(int(sys.argv[2]))
    write_sheets(Path(sys.argv[1]), room=int(sys.argv[3]))
