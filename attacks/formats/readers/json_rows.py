"""JSON Lines, and JSON as a list of objects, a list inside an object, or columns as pandas writes them."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers.json_cursor import DECODER, Cursor, too_deep
from attacks.formats.readers.layouts import SEVERAL_VALUES, Layout, Problem, Records, UnclosedQuote, sheet_layouts
from attacks.formats.readers.sources import Source

KEY_SEARCH_ROWS = 1_000
# Columns must be held whole before the first row is known.
COLUMN_FORM_BYTES = 256 * limits.MB
_START = re.compile(r'\s*(?:(?:```|//).*\s*)?(?:\[\s*[\[\]{"]|\{\s*["\'}])')
_WRAPPING = ("```", "//")

Values = Iterator[tuple[int, Any] | Problem]


def is_json(source: Source) -> bool:
    with source.text() as text:
        return bool(_START.match(text.read(4096)))


def layouts(source: Source) -> Iterator[Layout]:
    with source.text() as text:
        lines = filter(None, map(str.strip, islice(iter(partial(text.readline, limits.ROW_CHARACTERS), ""), 100)))
        first, second = next(lines, ""), next(lines, "")
    if first.startswith(_WRAPPING):
        raise InputError(f"Line 1 is not JSON. Remove {first[:20]!r} from the top of the file.", "file")
    if first.startswith("["):
        yield from _layouts(_list, source)
    elif second.startswith("{") and len(first) < limits.ROW_CHARACTERS and not first.endswith("["):
        yield from line_layouts(source)
    else:
        if not _is_series(source):  # a lone object may be a wrapper of rows, as well as a row
            lists = (name for name, _, _, value in _entries(source, "[") if isinstance(value, dict))
            sheets = {name: partial(_layouts, partial(_list, name=name)) for name in lists}
            yield from sheet_layouts(source, sheets) if sheets else _layouts(_columns, source)
        yield from _layouts(_objects, source)


def line_layouts(source: Source) -> Iterator[Layout]:
    return _layouts(_lines, source)


def _layouts(values: Callable[[Source], Values], source: Source) -> Iterator[Layout]:
    keys: dict[str, None] = {}
    size = 0
    for row in islice(_flat_rows(values(source)), KEY_SEARCH_ROWS):
        if not isinstance(row, Problem):
            keys.update(dict.fromkeys(row[1]))
            limits.check_columns(len(keys))
            size += 1

    def records() -> Records:
        for row in _flat_rows(values(source)):
            yield row if isinstance(row, Problem) else (row[0], [row[1].get(key, "") for key in keys])

    yield Layout(list(keys), records, size)


def _flat_rows(values: Values) -> Iterator[tuple[int, dict[str, str]] | Problem]:
    for value in values:
        if isinstance(value, Problem):
            yield value
        elif isinstance(value[1], dict):
            yield value[0], _flatten(value[1], line=value[0])
        else:
            yield Problem(value[0], 'Expected an object with named values, such as {"text": "..."}.')


def _flatten(row: dict[str, Any], line: int, prefix: str = "", depth: int = 1) -> dict[str, str]:
    """`{"data": {"x": 1}}` has the column `data.x`. A list of one value is that value."""
    if depth > limits.NESTING:
        raise too_deep(line)
    cells = {}
    for key, value in row.items():
        while isinstance(value, list):
            value = SEVERAL_VALUES if len(value) > 1 else next(iter(value), None)
        if isinstance(value, dict):
            cells.update(_flatten(value, line, f"{prefix}{key[: limits.NAME_CHARACTERS]}.", depth + 1))
        else:
            cells[prefix + key] = value if isinstance(value, str) else "" if value is None else str(value).lower()
    return cells


def _lines(source: Source) -> Values:
    for number, line in source.lines():
        try:
            yield number, DECODER.decode(line.rstrip(", \t\r\n"))
        except RecursionError:
            raise too_deep(number) from None
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") and not line.endswith(("\r", "\n")):
                raise UnclosedQuote(number, mid_line=True) from None
            yield Problem(number, f"The line is not valid JSON. {error.msg.removesuffix(' at')}.")


def _objects(source: Source) -> Iterator[tuple[int, Any]]:
    with source.text() as text:
        cursor, count = Cursor(text), 0
        while cursor.peek():
            limits.check_rows(count := count + 1)
            yield cursor.line, cursor.value()


def _is_series(source: Source) -> bool:
    with suppress(InputError):  # an object too long for a row
        return len(list(islice(_objects(source), 2))) == 2
    return False


def _entries(source: Source, openings: str) -> Iterator[tuple[str, str, int, Any]]:
    """The name, key, line and value of all that is in the document's one list, or in its object's members."""
    with source.text() as text:
        cursor, count = Cursor(text), 0
        for name in cursor.entries() if cursor.peek() == "{" else [""]:
            if (opening := cursor.peek()) not in ("[", "{"):
                cursor.value()
                continue
            limits.check_columns(count := count + 1)
            for key in cursor.entries():
                line, value = cursor.line, cursor.value()
                if opening in openings:
                    yield name, key, line, value
        if cursor.peek():
            raise cursor.invalid("More follows the end of the document")


def _list(source: Source, name: str = "") -> Values:
    return ((line, value) for within, _, line, value in _entries(source, "[") if within == name)


def _columns(source: Source) -> Values:
    columns: dict[str, dict[str, Any]] = {}
    for held, (name, key, _, value) in enumerate(_entries(source, "[{")):
        columns.setdefault(name, {})[key] = value
        if held >= limits.ROWS or source.stream.tell() > COLUMN_FORM_BYTES:
            raise InputError("This JSON is too large to read by column. Save it as JSON Lines.", "file")
    for number, key in enumerate(dict.fromkeys(key for column in columns.values() for key in column), 1):
        yield number, {name: column.get(key) for name, column in columns.items()}
