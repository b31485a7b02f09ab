"""Best-first on a budget that cannot pay for every swap at every step. Each query tries many swaps at once."""

import math

import numpy as np

from attacks.engine.search.beliefs import Beliefs
from attacks.engine.search.scorer import Scorer, Trial

_AT_ONCE = 4  # variants in a batch, which a remote victim can answer together
_FIRST_SIZE = 3  # changed words; it grows to the cap, since small variants teach more and large ones flip more
_GROWTH = 240  # queries in which it does so, or else most of the budget
_PATIENCE = 120  # queries spent on looking for a flip with fewer edits
_DARING = 0.65
_BOLDER = 1.5  # after a batch with nothing new in it
_WILDEST = 1000.0  # a daring at which draws are pure chance, so that finding nothing new means there is little left
_HOPE = 0.04  # a swap that is not known to hurt is worth trying


def thrifty_search(scorer: Scorer) -> None:
    swaps, beliefs = scorer.swaps, Beliefs(scorer.swaps, scorer.usable_swaps())
    growth = min(_GROWTH, 0.8 * scorer.queries_left)
    largest, until, daring = swaps.cap, math.inf, _DARING
    asked: set[frozenset[int]] = {frozenset()}
    while largest and scorer.queries <= until and daring < _WILDEST and scorer.queries_left:
        size = largest if scorer.success else min(largest, _FIRST_SIZE + int(swaps.cap * scorer.queries / growth))
        drawn = (_draw(scorer, beliefs, daring, size) for _ in range(_AT_ONCE))
        batch = {key: chosen for chosen in drawn if (key := frozenset(chosen.tolist())) not in asked}
        asked.update(batch)
        daring = max(_DARING, daring / _BOLDER) if batch else daring * _BOLDER
        variants = [swaps.changes(chosen) for chosen in batch.values()]
        for chosen, trial in zip(batch.values(), map(Trial, variants, scorer.margins(variants)), strict=True):
            if math.isfinite(trial.margin):
                beliefs.learn(chosen, scorer.start.margin - trial.margin)
            if swaps.size(trial.changes) <= largest and scorer.wins(trial):
                largest, until = swaps.size(trial.changes) - 1, scorer.queries + _PATIENCE


def _draw(scorer: Scorer, beliefs: Beliefs, daring: float, size: int) -> np.ndarray:
    """The swaps that a draw says would do harm, from the best down, as far as the size and the constraints allow."""
    damages = beliefs.draw(scorer.rng, daring) + _HOPE * beliefs.unit
    chosen = beliefs.leaders(damages)
    chosen = scorer.swaps.within(chosen[: max(1, np.sum(damages[chosen] > 0))], size)
    while len(chosen) and not scorer.allows_at_once(scorer.swaps.changes(chosen)):
        chosen = chosen[:-1]
    return chosen
