"""What most searches end in: visit words in some order, and at each keep the best swap if it helps."""

from collections.abc import Iterable

import numpy as np

from attacks.engine.search.scorer import Scorer


def walk(scorer: Scorer, stops: Iterable[np.ndarray]) -> bool:
    """Each stop holds the swaps to try at one word. Says whether the text flipped before the cap or the last stop."""
    current = scorer.start
    for swaps in stops:
        trial = scorer.best_swap(current.changes, swaps)
        if trial and trial.beats(current):
            current = trial
            if scorer.wins(current):
                return True
            if not scorer.swaps.room(current.changes):
                break
    return False
