"""Every swap that is allowed in one text, worked out once, before the search."""

import math
from collections.abc import Sequence

import numpy as np

from attacks.engine.constraints.base import Constraint, PositionConstraint, Repair, SwapConstraint
from attacks.engine.lexicons.base import Lexicon
from attacks.engine.text import Candidates, Changes, Text


class Swaps:
    """Swap `i` puts `words[i]` at `positions[i]`. They are in text order."""

    def __init__(self, text: Text, candidates: Candidates, repairs: dict[tuple[int, str], Changes], cap: int) -> None:
        self.text = text
        self.cap = cap  # the most words that may change, repairs included
        self._repairs = repairs
        pairs = [(at, word) for at in sorted(candidates) for word in candidates[at]]
        self.positions = np.array([at for at, _ in pairs], dtype=np.intp)
        self.words = np.array([word for _, word in pairs], dtype=object)
        self.costs = np.array([1 + len(repairs.get(pair, ())) for pair in pairs], dtype=np.intp)
        places, starts = np.unique(self.positions, return_index=True)
        # Each position that has any swaps -> those swaps.
        self.at = dict(zip(places.tolist(), np.split(np.arange(len(pairs)), starts[1:]), strict=False))

    def __len__(self) -> int:
        return len(self.positions)

    def add(self, changes: Changes, swap: int) -> Changes:
        return {**changes, int(self.positions[swap]): self.words[swap]}

    def repaired(self, changes: Changes) -> Changes:
        """All the words that change when these swaps are made."""
        if not self._repairs:
            return changes
        return {**changes} | {at: word for pair in changes.items() for at, word in self._repairs.get(pair, {}).items()}

    def room(self, changes: Changes) -> int:
        return self.cap - len(self.repaired(changes))

    def open(self, changes: Changes) -> np.ndarray:
        """The swaps that can join `changes`: at a word that is still unedited, and within the cap."""
        edited = np.zeros(len(self.text), dtype=bool)
        edited[list(changes)] = True
        return np.flatnonzero(~edited[self.positions] & (self.costs <= self.room(changes)))


def find_swaps(
    text: Text, visible_words: int, lexicon: Lexicon, constraints: Sequence[Constraint], max_rate: float
) -> Swaps:
    positions = sorted(set(range(visible_words)) - text.field_names())
    for constraint in constraints:
        if isinstance(constraint, PositionConstraint):
            positions = constraint.editable(text, positions)
    candidates = _filled(lexicon.candidates(text, positions))
    for constraint in constraints:
        if isinstance(constraint, SwapConstraint) and candidates:
            candidates = _filled(constraint.filter(text, candidates))
    repairs: dict[tuple[int, str], Changes] = {}
    for constraint in constraints:
        if isinstance(constraint, Repair):
            repairs |= constraint.repairs(text, candidates)
    return Swaps(text, candidates, repairs, word_cap(len(text), max_rate))


def word_cap(words: int, max_rate: float) -> int:
    return max(1, math.floor(round(words * max_rate, 9)))  # 100 * 0.29 falls just short of 29


def _filled(candidates: Candidates) -> Candidates:
    return {at: words for at, words in candidates.items() if words}
