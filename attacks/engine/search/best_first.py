"""Ours: take the best of all swaps until the text flips, then undo each edit that the flip does not need."""

import numpy as np

from attacks.engine.scorer import Scorer, Trial

_WIDENINGS = (1, 4)  # of the shortlist, before a step gives up


def best_first(scorer: Scorer, *, shortlist: int) -> None:
    current = scorer.start
    while step := _step(scorer, current, shortlist):
        current = step
        if scorer.wins(current):
            _prune(scorer, current)
            return


def _step(scorer: Scorer, current: Trial, shortlist: int) -> Trial | None:
    swaps = scorer.swaps.open(current.changes)
    groups = [swaps]
    if scorer.victim.is_costly and scorer.victim.has_gradients and len(swaps) > shortlist:
        ranked = swaps[np.argsort(_estimates(scorer, current, swaps), kind="stable")]
        groups = np.split(ranked, [shortlist * factor for factor in _WIDENINGS])[:-1]
    trials = (scorer.best_swap(current.changes, group) for group in groups)
    return next((trial for trial in trials if trial and trial.beats(current)), None)


def _estimates(scorer: Scorer, current: Trial, swaps: np.ndarray) -> np.ndarray:
    """Each swap's change to the margin, to first order."""
    _, gradient = scorer.gradient(current.changes)
    positions = scorer.swaps.positions[swaps]
    moves = scorer.victim.embed(scorer.swaps.words[swaps].tolist()) - scorer.victim.embed(scorer.text.words)[positions]
    return np.einsum("sd,sd->s", moves, gradient[positions])


def _prune(scorer: Scorer, current: Trial) -> None:
    while len(current.changes) > 1:
        fewer = [{at: word for at, word in current.changes.items() if at != undone} for undone in current.changes]
        trials = sorted(map(Trial, fewer, scorer.margins(fewer)), key=lambda trial: trial.margin)
        flipped = (trial for trial in trials if trial.margin < 0 and scorer.allows(current.changes, [trial.changes])[0])
        if not (pruned := next(filter(scorer.wins, flipped), None)):
            return
        current = pruned
