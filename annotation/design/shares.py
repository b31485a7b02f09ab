"""How a task is shared out, in the words that a plan and a launched study both use."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Share(NamedTuple):
    texts: str  # for each volunteer
    answers: str  # to each variant


def share_of(places: int, volunteers: int, quotas: Iterable[int]) -> Share:
    """`quotas` are those of the task's variants."""
    return Share(texts_each(places / volunteers), _one_of(quotas))


def texts_each(mean: float) -> str:
    """The deal is even, so no two lists differ by more than one text in a task."""
    return _one_of([math.floor(mean), math.ceil(mean)])


def _one_of(counts: Iterable[int]) -> str:
    found = [f"{count:,}" for count in sorted(set(counts))]
    return " or ".join(found) if len(found) <= 2 else f"{found[0]} to {found[-1]}"
