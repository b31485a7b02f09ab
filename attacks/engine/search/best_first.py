"""Ours: take the best of all swaps until the text flips, then undo each edit that the flip does not need."""

from collections.abc import Iterator

import numpy as np

from attacks.engine.gives import Gives
from attacks.engine.search.scorer import Scorer, Trial
from attacks.engine.search.thrift import thrifty_search

_WIDENINGS = (1, 4)  # of the shortlist, before a step gives up
_MANY = 1000  # swaps, beyond which a step scores only the leaders of the last full round
_LEADERS = 200


def best_first(scorer: Scorer, *, shortlist: int) -> None:
    by_gradient = scorer.victim.is_costly and scorer.victim.gives is Gives.GRADIENTS
    if not by_gradient and scorer.queries_left < len(scorer.swaps) * min(scorer.swaps.cap, len(scorer.swaps.at)):
        thrifty_search(scorer)
        return
    steps = _shortlisted_steps(scorer, shortlist) if by_gradient else _steps(scorer)
    if flipped := next(filter(scorer.wins, steps), None):
        _prune(scorer, flipped)


def _steps(scorer: Scorer) -> Iterator[Trial]:
    current = scorer.start
    while True:
        swaps = scorer.swaps.open(current.changes)
        margins = scorer.swap_margins(current.changes, swaps)
        trial = scorer.choose(current.changes, swaps, margins)
        if not (trial and trial.beats(current)):
            return
        order, gains = margins.argsort(kind="stable"), current.margin - margins
        yield (current := trial)
        # A swap's gain seldom grows as others are made, so a leader that still beats the old gains of the rest is best.
        while len(swaps) > _MANY:
            leaders = np.intersect1d(swaps[order[:_LEADERS]], scorer.swaps.open(current.changes))
            trial = scorer.best_swap(current.changes, leaders)
            if not (trial and trial.beats(current)) or current.margin - trial.margin < gains[order[_LEADERS]]:
                break
            yield (current := trial)


def _shortlisted_steps(scorer: Scorer, shortlist: int) -> Iterator[Trial]:
    current = scorer.start
    while len(swaps := scorer.swaps.open(current.changes)):
        if len(swaps) > shortlist:
            swaps = swaps[np.argsort(_estimates(scorer, current, swaps), kind="stable")]
        for group in np.split(swaps, [shortlist * factor for factor in _WIDENINGS])[:-1]:
            if (trial := scorer.best_swap(current.changes, group)) and trial.beats(current):
                yield (current := trial)
                break
        else:
            return


def _estimates(scorer: Scorer, current: Trial, swaps: np.ndarray) -> np.ndarray:
    """Each swap's change to the margin, to first order."""
    _, gradient = scorer.gradient(current.changes)
    positions = scorer.swaps.positions[swaps]
    pairs = [
        (scorer.text.words[at], change) if isinstance(change, str) else (change.old.strip(), change.new.strip())
        for at, change in zip(positions.tolist(), scorer.swaps.words[swaps], strict=True)
    ]
    old, new = zip(*pairs, strict=True)
    moves = scorer.victim.embed(new) - scorer.victim.embed(old)
    return np.einsum("sd,sd->s", moves, gradient[positions])


def _prune(scorer: Scorer, current: Trial) -> None:
    while len(current.changes) > 1:
        fewer = [{at: word for at, word in current.changes.items() if at != undone} for undone in current.changes]
        trials = sorted(map(Trial, fewer, scorer.margins(fewer)), key=lambda trial: trial.margin)
        flipped = (trial for trial in trials if trial.margin < 0 and scorer.allows(current.changes, [trial.changes])[0])
        if not (pruned := next(filter(scorer.wins, flipped), None)):
            return
        current = pruned
