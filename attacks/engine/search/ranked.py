"""The field's baselines, which rank the words once and then edit them in that order."""

import numpy as np

from attacks.engine.search.scorer import Scorer
from attacks.engine.search.walk import walk
from attacks.engine.victims.base import softmax
from attacks.engine.victims.goal import probability


def importance(scorer: Scorer) -> None:
    """Jin et al. (2020): first the words whose deletion does most harm."""
    positions = np.array(list(scorer.swaps.at))
    _walk_by(scorer, scorer.deleted_margins(positions))


def pwws(scorer: Scorer) -> None:
    """Ren et al. (2019): by the softmax of a word's saliency, times the fall in probability under its best swap.

    As in TextAttack, a word's swap is chosen again when its turn comes, in the light of the edits made so far.
    """
    swaps, start = scorer.swaps, probability(scorer.start.margin)
    saliency = start - probability(scorer.masked_margins(np.array(list(swaps.at))))
    margins = scorer.swap_margins({}, np.arange(len(swaps)))
    best = np.minimum.reduceat(margins, [options[0] for options in swaps.at.values()])
    _walk_by(scorer, softmax(saliency) * (probability(best) - start))


def _walk_by(scorer: Scorer, ranks: np.ndarray) -> None:
    stops = list(scorer.swaps.at.values())
    walk(scorer, (stops[place] for place in np.argsort(ranks, kind="stable")))
