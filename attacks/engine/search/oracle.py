"""A researcher's own method: a text and an oracle go in, and edits come out."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from attacks.engine.search.scorer import Exhausted, Scorer, Trial
from attacks.engine.text.edits import Edit
from attacks.engine.text.spans import Change, Changes


class Oracle:
    """A variant is a list of edits to the original, which may come from `candidates` or be the method's own."""

    def __init__(self, scorer: Scorer, admit: Callable[[Iterable[Edit]], list[Edit]]) -> None:
        self._scorer, self._admit = scorer, admit
        swaps, text = scorer.swaps, scorer.text
        singles = (swaps.add({}, swap) for swap in scorer.usable_swaps())
        self._with_repairs = {text.edits(single)[0]: text.edits(swaps.repaired(single)) for single in singles}
        self._flipped: list[Sequence[Edit]] = []
        self.candidates = list(self._with_repairs)
        self.cap = swaps.cap
        self.rng = scorer.rng

    @property
    def queries_left(self) -> float:
        return self._scorer.queries_left

    def margins(self, variants: Sequence[Sequence[Edit]]) -> np.ndarray:
        """One query each, and below zero where the goal is reached. Any variant may be asked about, allowed or not."""
        margins = self._scorer.margins([self._changes(edits) for edits in variants])
        self._flipped += [list(edits) for edits, margin in zip(variants, margins, strict=True) if margin < 0]
        return margins

    def allows(self, edits: Sequence[Edit]) -> bool:
        """Whether these edits keep out of each other's way, and to the cap and the constraints. It costs no query."""
        own = {edit for edit in edits if edit not in self._with_repairs}
        if _overlap(self._repaired(edits)) or len(self._admit(own)) < len(own):
            return False
        return self._scorer.allows_at_once(self._changes(edits))

    def run(self, method: Callable[..., Sequence[Edit] | None], **parameters: Any) -> None:
        """Checks what the method returns or, if a limit cuts it short, the fewest edits that it saw flip the text."""
        try:
            answers = [method(self._scorer.text.string, self, **parameters) or []]
        except Exhausted:
            answers = sorted(self._flipped, key=len)
            self._scorer.stop_clock()
        if allowed := next(filter(self.allows, filter(None, answers)), None):
            self._scorer.wins(Trial(self._changes(allowed), -math.inf))

    def _repaired(self, edits: Sequence[Edit]) -> list[Edit]:
        widened = self._scorer.text.widened
        return sorted(part for edit in edits for part in self._with_repairs.get(edit) or [widened(edit)])

    def _changes(self, edits: Sequence[Edit]) -> Changes:
        """Edits that touch the same word become one."""
        text, repaired = self._scorer.text, self._repaired(edits)
        if _overlap(repaired):
            raise ValueError("the edits of a variant overlap. oracle.allows says which go together.")
        joined: list[Edit] = []
        for edit in repaired:
            if joined and text.touched(edit).start < text.touched(joined[-1]).stop:
                first = joined.pop()
                edit = text.edit(first.start, edit.end, first.new + text.string[first.end : edit.start] + edit.new)
            joined.append(edit)
        changes: dict[int, Change] = {text.touched(edit).start: edit for edit in joined}
        return changes


def _overlap(edits: Sequence[Edit]) -> bool:
    return any(later.start < earlier.end for earlier, later in pairwise(edits))
