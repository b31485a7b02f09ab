"""Keeps a spreadsheet from running a cell, in a way that can be undone."""

import re

# Apostrophes are included so that a text which already looks guarded comes back as it was.
_RISKY = re.compile(r"'*(?:[\t\r\n]|[\s\x00]*[-=+@＝＋－＠])")


def guard(cell: str) -> str:
    return "'" + cell if _RISKY.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
