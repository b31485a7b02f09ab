"""How many of a text's words were edited, and where they lie."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from attacks.engine.text.edits import Edit
from attacks.engine.text.words import word_spans

EDIT_FIGURES = ("words", "edit_rate", "cv", "gap_score")  # those that are stored and exported


class EditMetrics(NamedTuple):
    words: int
    positions: list[int]  # of the changed words, counting from 1
    edit_rate: float
    cv: float | None  # this and the gap score need two edits
    gap_score: float | None


def edit_metrics(original: str, edits: Sequence[Edit]) -> EditMetrics:
    spans = word_spans(original)
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    words = max(len(spans), 1)
    changed: set[int] = set()
    for edit in edits:
        first, last = bisect_right(ends, edit.start), bisect_left(starts, edit.end)
        # An insertion covers no word, so it counts against the next one.
        changed.update(range(first + 1, last + 1) or [min(first + 1, words)])
    positions = sorted(changed)
    count = len(positions)
    if count < 2:
        return EditMetrics(len(spans), positions, count / words, None, None)
    mean = sum(positions) / count
    cv = math.sqrt(sum((position - mean) ** 2 for position in positions) / count) / mean
    gap_score = sum(min(1.0, (right - left) * count / words) for left, right in pairwise(positions)) / (count - 1)
    return EditMetrics(len(spans), positions, count / words, cv, gap_score)
