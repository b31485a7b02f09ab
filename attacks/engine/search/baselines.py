"""The baselines, which put the words in some order and then walk through them once."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from attacks.engine.search.nearness import Nearness
from attacks.engine.search.scorer import NOISE, Scorer
from attacks.engine.victims.base import softmax
from attacks.engine.victims.goal import probability


def greedy(scorer: Scorer, **nearness: Any) -> None:
    """The paper's baseline, from Tsai et al. (2019): left to right."""
    for choices in Nearness(**nearness).attempts(scorer):
        if _walk(scorer, choices.values()):
            return


def importance(scorer: Scorer) -> None:
    """Jin et al. (2020): first the words whose deletion does most harm."""
    positions = np.array(list(scorer.swaps.at))
    _walk_by(scorer, scorer.deleted_margins(positions))


def saliency(scorer: Scorer) -> None:
    """Gao et al. (2018): first the words that are missed most when they are made unknown."""
    _walk_by(scorer, scorer.masked_margins(np.array(list(scorer.swaps.at))))


def pwws(scorer: Scorer) -> None:
    """Ren et al. (2019): by the softmax of a word's saliency, times the fall in probability under its best swap.

    As in TextAttack, a word's swap is chosen again when its turn comes, in the light of the edits made so far.
    """
    swaps, start = scorer.swaps, probability(scorer.start.margin)
    saliencies = start - probability(scorer.masked_margins(np.array(list(swaps.at))))
    margins = scorer.swap_margins({}, np.arange(len(swaps)))
    best = np.minimum.reduceat(margins, [options[0] for options in swaps.at.values()])
    _walk_by(scorer, softmax(saliencies) * (probability(best) - start))


def _walk_by(scorer: Scorer, ranks: np.ndarray) -> None:
    stops = list(scorer.swaps.at.values())
    _walk(scorer, (stops[place] for place in np.argsort(ranks, kind="stable")))


def _walk(scorer: Scorer, stops: Iterable[np.ndarray]) -> bool:
    """At each stop, which holds one word's swaps, keeps the best if it helps. Says whether the text flipped."""
    current = scorer.start
    for swaps in stops:
        if trial := scorer.best_swap(current.changes, swaps, below=current.margin - NOISE):
            current = trial
            if scorer.wins(current):
                return True
            if not scorer.swaps.room(current.changes):
                break
    return False
