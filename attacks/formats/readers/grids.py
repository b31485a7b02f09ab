"""Which row of a sheet or a CSV file is its header, if any is."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import mode

from attacks.formats import limits
from attacks.formats.readers.layouts import Layout, Record, Records, is_blank, numbered

_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
_SENTENCE = re.compile(r"(?=(?:\S+ ){3})(?:[a-z].*[^?:)]|.*[.!])")  # a long header is capitalised, or a question


def grid_layouts(top: Sequence[Record], records: Callable[[Record], Records], chosen: int | None) -> Iterator[Layout]:
    """Each of a grid's `top` rows as its header, the likeliest first; then the grid as one with no header."""
    if not (filled := [row for row in top if not is_blank(row[1])]):
        return
    places = [[place for place, cell in enumerate(cells, 1) if cell.strip()] for _, cells in filled]
    limits.check_columns(max(map(len, places)))
    usual, width = mode(map(len, places)), mode(each[-1] for each in places)
    # A title is narrower than the table below it. A header may have a gap, for the unnamed index that pandas writes.
    wide = (
        row
        for row, at in zip(filled, places, strict=True)
        if at[-1] >= width and len(at) >= max(usual - 1, min(usual, 2))
    )
    likeliest = next((row for row in wide if not row[1][0].endswith(":")), filled[0])
    for row in (likeliest, *filled):
        if chosen in (None, row[0]):
            yield Layout(row[1], partial(records, row), len(filled), row[0], _values_in(row[1], filled))
    if not chosen:
        headers = numbered(max(width, places[filled.index(likeliest)][-1]))
        yield Layout(headers, partial(records, (0, headers)), len(filled), header_row=0, roles=_evident_roles(filled))


def _values_in(headers: list[str], rows: Sequence[Record]) -> set[int]:
    """The places where a would-be header holds what its column holds: the same word, a number or a sentence."""
    if headers == [str(place) for place in range(len(headers))]:
        return set()  # as pandas names columns that have no name
    return {
        place
        for place, header in enumerate(headers[: limits.COLUMNS])
        for cell in (cells[place] for _, cells in rows if place < len(cells) and cells != headers)
        if (header == cell and cell.strip())
        or (_NUMBER.fullmatch(header) and _NUMBER.fullmatch(cell))
        or (_SENTENCE.fullmatch(header) and " " in cell)
    }


def _evident_roles(rows: Sequence[Record]) -> dict[str, int]:
    """Two columns need no names if one holds sentences and the other recurring words, from the first row on."""
    if len(rows) > 2 and all(len(cells) == 2 for _, cells in rows):
        for text, label in ((0, 1), (1, 0)):
            labels = [cells[label].strip() for _, cells in rows]
            is_value = labels[0] in labels[1:] or _NUMBER.fullmatch(labels[0])
            if is_value and len(set(labels)) < len(labels) and " " in rows[0][1][text].strip() and " " not in labels[0]:
                return {"text": text, "label": label}
    return {}
