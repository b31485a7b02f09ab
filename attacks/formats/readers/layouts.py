"""What the readers have in common."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import dropwhile
from typing import IO, NamedTuple

from attacks.formats import limits

HEADER_SEARCH_ROWS = 30


class Problem(NamedTuple):
    """Why a row was left out."""

    line: int
    message: str


# The line on which a row starts, and its cells in the order of the headers.
Record = tuple[int, list[str]]
Records = Iterator[Record | Problem]


class Layout(NamedTuple):
    """One way to see a file as a table: a separator and a header row, a sheet, a shape of JSON."""

    headers: Sequence[str]
    records: Callable[[], Records]


@contextmanager
def text_from_start(stream: IO[bytes]) -> Iterator[IO[str]]:
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()  # or collecting the wrapper would close the stream, which is read more than once


def is_blank(cells: Iterable[str]) -> bool:
    return not any(map(str.strip, cells))


def grid_layouts(top: Sequence[Record], records: Callable[[Record], Records]) -> Iterator[Layout]:
    """Each of a grid's `top` rows as its header, the likeliest first; then the grid as one with no header."""
    filled = [(line, cells) for line, cells in top if not is_blank(cells)]
    widths = [sum(1 for cell in cells if cell.strip()) for _, cells in filled]
    if not filled:
        return
    limits.check_columns(max(widths))
    usual = Counter(widths).most_common(1)[0][0]
    # A title is narrower than the table below it. A header may be too, by the unnamed index that pandas writes.
    likeliest = next(row for row, width in zip(filled, widths, strict=True) if width >= max(usual - 1, min(usual, 2)))
    for row in (likeliest, *filled):
        yield Layout(row[1], partial(records, row))
    width = len(list(dropwhile(lambda cell: not cell.strip(), reversed(likeliest[1]))))
    numbered = [f"column {number}" for number in range(1, width + 1)]
    yield Layout(numbered, partial(records, (0, numbered)))
