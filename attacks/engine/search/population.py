"""What the two evolutionary searches share: the first generation, and mutation."""

import numpy as np

from attacks.engine.search.scorer import Scorer, Trial
from attacks.engine.text.spans import Changes


def first_generation(scorer: Scorer, size: int, tries: int) -> list[Trial]:
    """Mutants of the original; none if one of them already wins."""
    members = []
    for _ in range(size):
        members.append(mutate(scorer, {}, tries) or scorer.start)
        if scorer.wins(members[-1]):
            return []
    return members


def mutate(scorer: Scorer, changes: Changes, tries: int) -> Trial | None:
    """`changes` with the best swap at any of `tries` random words. Random edits make way for it under the cap."""
    swaps, rng, kept = scorer.swaps, scorer.rng, scorer.swaps.untangled(changes)
    while not len(free := swaps.open(kept)):
        if not kept:
            return None
        del kept[list(kept)[rng.integers(len(kept))]]
    # A word's chance is in proportion to its number of candidates, as in Alzantot et al.
    positions = swaps.positions[free[rng.integers(len(free), size=tries)]]
    return scorer.best_swap(kept, np.concatenate([swaps.at[at] for at in sorted(set(positions.tolist()))]))
