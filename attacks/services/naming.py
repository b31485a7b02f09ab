"""The names that people give to things, and finding what they mean by one."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Model

from attacks.errors import InputError
from attacks.formats import cells

Named = TypeVar("Named", bound=Model)


def checked_name(name: str, field: str = "name") -> str:
    try:
        return cells.name(name, field)
    except InputError:
        raise InputError(f"The {field} must be 1 to 100 characters of text.", field) from None


def one_named(wanted: str, rows: Sequence[Named], plural: str) -> Named:
    """By its name or, failing that, its number."""
    matches = [row for row in rows if str(row) == wanted] or [row for row in rows if str(row.pk) == wanted]
    if len(matches) != 1:
        listed = "; ".join(f"{row.pk} “{row}”" for row in (matches or rows)[:20]) or "there are none yet"
        raise InputError(f"Name one of these {plural} by its number: {listed}.")
    return matches[0]
