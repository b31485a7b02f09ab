"""Every swap that is allowed in one text, worked out once, before the search."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np

from attacks.engine.candidates.base import Lexicon
from attacks.engine.constraints.base import Constraint, PositionConstraint, Repair, SwapConstraint, WordLimit
from attacks.engine.text.spans import Candidates, Changes, SplitText


class Swaps:
    """Swap `i` puts `words[i]` at `positions[i]`. They are in text order."""

    def __init__(
        self, text: SplitText, candidates: Candidates, repairs: dict[tuple[int, str], Changes], cap: int
    ) -> None:
        self.text = text
        self.cap = cap  # the most words that may change, repairs included
        self._repairs = repairs
        places = sorted(candidates)
        counts = [len(candidates[at]) for at in places]
        self.positions = np.repeat(np.array(places, dtype=np.intp), counts)
        self.words = np.array([word for at in places for word in candidates[at]], dtype=object)
        # Each position that has any swaps -> those swaps.
        self.at = dict(zip(places, starmap(np.arange, pairwise(accumulate(counts, initial=0))), strict=True))
        self.costs = np.ones(len(self.words), dtype=np.intp)  # in changed words
        for (at, word), changes in repairs.items():
            self.costs[self.at[at][candidates[at].index(word)]] += len(changes)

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
    text: SplitText, visible_words: int, lexicon: Lexicon, constraints: Sequence[Constraint], max_rate: float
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
    limits = [constraint.limit for constraint in constraints if isinstance(constraint, WordLimit)]
    return Swaps(text, candidates, repairs, min([word_cap(len(text), max_rate), *limits]))


def word_cap(words: int, max_rate: float) -> int:
    return max(1, math.floor(round(words * max_rate, 9)))  # 100 * 0.29 falls just short of 29


def _filled(candidates: Candidates) -> Candidates:
    return {at: words for at, words in candidates.items() if words}
