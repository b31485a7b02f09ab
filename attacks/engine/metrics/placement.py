"""How many of a text's words were edited, and where they lie."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from attacks.engine.text.edits import Edit, touched_words
from attacks.engine.text.words import word_spans


class EditFigure(NamedTuple):
    title: str  # as within a sentence, like the short one
    short_title: str
    number_format: str
    explanation: str = ""  # answers are charted against a figure that has one
    hint: str = ""  # beside its value


PLACEMENT_FIGURES = {
    "cv": EditFigure(
        "CV of edit positions",
        "CV",
        ".2f",
        "The standard deviation of the edits’ positions over their mean. It grows when edits crowd the start of the "
        "text, so it is no measure of spread. It needs two edits.",
        "larger when they crowd the start",
    ),
    "gap_score": EditFigure(
        "gap score",
        "gap score",
        ".2f",
        "1 when the edits are evenly spread, and near 0 when they stand together. It needs two edits.",
        "1 is evenly spread",
    ),
}
# Each is a field of `EditMetrics`, and is stored and exported.
EDIT_FIGURES = {
    "words": EditFigure("words", "words", ","),
    "edit_rate": EditFigure(
        "share of words changed", "words changed", ".1%", "Do more edits make a text less convincing?"
    ),
    **PLACEMENT_FIGURES,
}


class EditMetrics(NamedTuple):
    words: int
    positions: list[int]  # of the changed words, counting from 1
    edit_rate: float
    cv: float | None  # this and the gap score need two edits
    gap_score: float | None


def edit_metrics(original: str, edits: Sequence[Edit]) -> EditMetrics:
    spans = word_spans(original)
    words = max(len(spans), 1)
    positions = sorted({at + 1 for edit in edits for at in touched_words(spans, edit)})
    count = len(positions)
    if count < 2:
        return EditMetrics(len(spans), positions, count / words, None, None)
    mean = sum(positions) / count
    cv = math.sqrt(sum((position - mean) ** 2 for position in positions) / count) / mean
    gap_score = sum(min(1.0, (right - left) * count / words) for left, right in pairwise(positions)) / (count - 1)
    return EditMetrics(len(spans), positions, count / words, cv, gap_score)
