"""JSON Lines, and JSON as a list of objects, a list inside an object, or columns as pandas writes them."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers.json_cursor import DECODER, Cursor, too_deep
from attacks.formats.readers.layouts import Layout, Problem, Records, text_from_start

KEY_SEARCH_ROWS = 1_000
# Columns must be held whole before the first row is known.
COLUMN_FORM_BYTES = 256 * limits.MB
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:(?:```|//).*\s*)?(?:\[\s*[\[\]{"]|\{\s*["\'}])')
_WRAPPING = ("```", "//")

Values = Iterator[tuple[int, Any] | Problem]


def is_json(head: bytes) -> bool:
    return bool(_START.match(head))


def layouts(stream: IO[bytes]) -> Iterator[Layout]:
    with text_from_start(stream) as text:
        lines = filter(None, map(str.strip, islice(iter(partial(text.readline, limits.ROW_CHARACTERS), ""), 100)))
        first, second = next(lines, ""), next(lines, "")
    if first.startswith(_WRAPPING):
        raise InputError(f"Line 1 is not JSON. Remove {first[:20]!r} from the top of the file.", "file")
    if first.startswith("{") and second.startswith("{") and len(first) < limits.ROW_CHARACTERS:
        yield _layout(partial(_lines, stream))
        return
    yield _layout(partial(_document, stream))
    if first.startswith("{"):  # a lone object may be a row, as well as a wrapper of rows
        yield _layout(partial(_objects, stream))


def _layout(values: Callable[[], Values]) -> Layout:
    keys: dict[str, None] = {}
    for row in islice(_flat_rows(values()), KEY_SEARCH_ROWS):
        if not isinstance(row, Problem):
            keys.update(dict.fromkeys(row[1]))
            limits.check_columns(len(keys))

    def records() -> Records:
        for row in _flat_rows(values()):
            yield row if isinstance(row, Problem) else (row[0], [row[1].get(key, "") for key in keys])

    return Layout(list(keys), records)


def _flat_rows(values: Values) -> Iterator[tuple[int, dict[str, str]] | Problem]:
    for value in values:
        if isinstance(value, Problem):
            yield value
        elif isinstance(value[1], dict):
            yield value[0], _flatten(value[1], line=value[0])
        else:
            yield Problem(value[0], 'Expected an object with named values, such as {"text": "..."}.')


def _flatten(row: dict[str, Any], line: int, prefix: str = "", depth: int = 1) -> dict[str, str]:
    """`{"data": {"x": 1}}` has the column `data.x`. Lists are no column."""
    if depth > limits.NESTING:
        raise too_deep(line)
    cells = {}
    for key, value in row.items():
        if isinstance(value, str):
            cells[prefix + key] = value
        elif isinstance(value, dict):
            cells.update(_flatten(value, line, f"{prefix}{key[: limits.NAME_CHARACTERS]}.", depth + 1))
        elif not isinstance(value, list):
            cells[prefix + key] = "" if value is None else str(value).lower()
    return cells


def _lines(stream: IO[bytes]) -> Values:
    with text_from_start(stream) as text:
        for number, line in enumerate(iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""), 1):
            limits.check_rows(number)
            limits.check_row_length(len(line), number)
            if line.isspace():
                continue
            try:
                yield number, DECODER.decode(line.rstrip(", \t\r\n"))
            except RecursionError:
                raise too_deep(number) from None
            except json.JSONDecodeError as error:
                yield Problem(number, f"The line is not valid JSON. {error.msg.removesuffix(' at')}.")


def _objects(stream: IO[bytes]) -> Values:
    with text_from_start(stream) as text:
        cursor, count = Cursor(text), 0
        while cursor.peek():
            limits.check_rows(count := count + 1)
            yield cursor.line, cursor.value()


def _document(stream: IO[bytes]) -> Values:
    with text_from_start(stream) as text:
        cursor = Cursor(text)
        if cursor.peek() == "[":
            yield from ((cursor.line, cursor.value()) for _ in cursor.entries())
        else:
            yield from _inside_object(cursor, stream)
            if cursor.peek() == "{":
                return  # one of several objects, so a row itself
        if cursor.peek():
            raise cursor.invalid("More follows the end of the document")


def _inside_object(cursor: Cursor, stream: IO[bytes]) -> Values:
    """The objects in any list that the object holds. Failing that, its members are the table's columns."""
    columns: dict[str, dict[str, Any]] = {}
    held = rows = 0
    for name in cursor.entries():
        opening = cursor.peek()
        if opening not in ("[", "{"):
            cursor.value()
            continue
        for key in cursor.entries():
            line, value = cursor.line, cursor.value()
            if opening == "[" and (isinstance(value, dict) or (rows and name not in columns and key != "0")):
                limits.check_rows(rows := rows + 1)
                yield line, value
            elif not isinstance(value, dict | list):
                columns.setdefault(name, {})[key] = value
                held += 1
                if held > limits.ROWS or stream.tell() > COLUMN_FORM_BYTES:
                    raise InputError("This JSON is too large to read by column. Save it as JSON Lines.", "file")
        limits.check_columns(len(columns))
    if not rows:
        keys = dict.fromkeys(key for column in columns.values() for key in column)
        for number, key in enumerate(keys, 1):
            yield number, {name: column.get(key) for name, column in columns.items()}
