"""What the two evolutionary searches share: the first generation, and mutation."""

from attacks.engine.scorer import Scorer, Trial
from attacks.engine.text import Changes


def first_generation(scorer: Scorer, size: int) -> list[Trial]:
    """Mutants of the original; none if one of them already wins."""
    members = []
    for _ in range(size):
        members.append(mutate(scorer, {}) or scorer.start)
        if scorer.wins(members[-1]):
            return []
    return members


def mutate(scorer: Scorer, changes: Changes) -> Trial | None:
    """`changes` with the best swap at one more random word. Random edits make way for it until the cap holds."""
    swaps, rng, kept = scorer.swaps, scorer.rng, dict(changes)
    while not len(free := swaps.open(kept)):
        if not kept:
            return None
        del kept[list(kept)[rng.integers(len(kept))]]
    # A word's chance is in proportion to its number of candidates, as in Alzantot et al.
    position = swaps.positions[free[rng.integers(len(free))]]
    return scorer.best_swap(kept, swaps.at[position])
