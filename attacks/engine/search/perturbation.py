"""The paper's white-box attack (its Algorithm 2), in three orders of editing.

It learns a perturbation of the word vectors, picks a replacement near each perturbed vector, and edits the words that
moved furthest first. docs/reproduction.md lists where this departs from the printed algorithm.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from attacks.engine.search.nearness import Nearness
from attacks.engine.search.scorer import NOISE, Scorer

STEP = 0.1  # of the word that moves most, as a share of the mean length of a word's vector
PENALTY = 0.05  # the share of the perturbation that its L2 penalty takes back at each step

Bonus = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (positions to choose from, positions chosen) -> a reward each


def global_search(scorer: Scorer, **settings: Any) -> None:
    _search(scorer, lambda free, chosen: np.zeros(len(free)), **settings)


def cv_search(scorer: Scorer, *, lambda_: float, **settings: Any) -> None:
    _search(scorer, lambda free, chosen: lambda_ * variation_with_each(free + 1, chosen + 1), **settings)


def spread_search(scorer: Scorer, *, lambda_: float, **settings: Any) -> None:
    even_gap = len(scorer.text) / scorer.swaps.cap

    def bonus(free: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return lambda_ * (np.abs(free[:, None] - chosen) / even_gap).min(axis=1, initial=1)

    _search(scorer, bonus, **settings)


def variation_with_each(free: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The coefficient of variation of `chosen` together with each one of `free`."""
    count = len(chosen) + 1
    mean = (chosen.sum() + free) / count
    variance = (np.square(chosen).sum() + np.square(free)) / count - mean**2
    return np.sqrt(variance.clip(min=0)) / mean


def _search(scorer: Scorer, bonus: Bonus, *, steps: int, **nearness: Any) -> None:
    shift = _learn_perturbation(scorer, steps)
    norms = np.linalg.norm(shift, axis=1)
    for choices in Nearness(**nearness).attempts(scorer, shift):
        if choices and _edit(scorer, _most_damaging(scorer, choices), norms / (norms.max() or 1), bonus):
            return


def _learn_perturbation(scorer: Scorer, steps: int) -> np.ndarray:
    """[words, dimensions]: normalised gradient steps on the words that can be swapped, until the margin is gone."""
    vectors = scorer.victim.embed(scorer.text.words)
    editable = list(scorer.swaps.at)
    length = STEP * np.linalg.norm(vectors, axis=1).mean()
    shift = np.zeros_like(vectors)
    for _ in range(steps):
        margin, gradient = scorer.gradient({}, shift)
        steepest = np.linalg.norm(gradient[editable], axis=1).max()
        if margin < 0 or not steepest:
            break
        shift[editable] = (1 - PENALTY) * shift[editable] - length * gradient[editable] / steepest
    return shift


def _most_damaging(scorer: Scorer, choices: dict[int, np.ndarray]) -> dict[int, int]:
    """Each position's best swap, where that does any harm to the original."""
    swaps = np.concatenate(list(choices.values()))
    margins = np.full(len(scorer.swaps), np.inf)
    margins[swaps] = scorer.swap_margins({}, swaps)
    best = {at: int(options[margins[options].argmin()]) for at, options in choices.items()}
    return {at: swap for at, swap in best.items() if margins[swap] < scorer.start.margin - NOISE}


def _edit(scorer: Scorer, best: dict[int, int], strength: np.ndarray, bonus: Bonus) -> bool:
    current, free = scorer.start, np.array(list(best))
    while len(free) and scorer.swaps.room(current.changes):
        place = (strength[free] + bonus(free, np.array(list(current.changes), dtype=np.intp))).argmax()
        current = scorer.best_swap(current.changes, np.array([best[free[place]]])) or current
        if scorer.wins(current):
            return True
        free = np.delete(free, place)
    return False
