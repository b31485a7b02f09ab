"""Ours, for a victim that gives labels alone: edit every word until the text flips, then undo all that it can spare."""

import math

import numpy as np

from attacks.engine.search.beliefs import Beliefs
from attacks.engine.search.scorer import Exhausted, Scorer, Trial
from attacks.engine.text.spans import Changes

_PLAIN_TRIES = 8  # whole variants, which flip most texts, before any query is spent on excerpts
_EXCERPTS = 4  # between two whole variants after that
_EXCERPT_SWAPS = 12
_CONTEXT = 2  # words on either side of an excerpt
_DARING = 0.2  # of a whole variant, which is meant to flip; an excerpt is meant to teach, and dares 1
_SHAKEN_OUT = 0.2  # the share of its edits that a shake drops


def hard_label(scorer: Scorer, *, patience: int) -> None:
    if math.isinf(scorer.queries_left):
        scorer.limit_queries(patience)
    if len(usable := scorer.usable_swaps()):
        _Search(scorer, Beliefs(scorer.swaps, usable)).run()


class _Search:
    """A variant is an array of swaps. On the way it may break the cap, which only the result must keep."""

    def __init__(self, scorer: Scorer, beliefs: Beliefs) -> None:
        self._scorer, self._swaps, self._rng = scorer, scorer.swaps, scorer.rng
        self._beliefs = beliefs
        self._answers: dict[frozenset[int], bool] = {}
        self._repeats_left = scorer.queries_left  # a short text runs out of new variants before it does of queries

    def run(self) -> None:
        smallest = self._shrink(self._first_flip())
        while not self._scorer.success:
            if self._flips(shaken := self._shake(smallest)):
                smallest = min(self._shrink(shaken), smallest, key=lambda chosen: self._swaps.costs[chosen].sum())

    def _first_flip(self) -> np.ndarray:
        """Until one comes, whole texts all get the same answer. Excerpts are less settled, so they tell swaps apart."""
        has_excerpts = len(self._swaps.at) > _EXCERPT_SWAPS and not self._swaps.text.field_names()
        tries = 0
        while True:
            chosen, tries = self._draw(_DARING), tries + 1
            # Where choices are few, a word whose every swap helps the victim can hide the others.
            if frozenset(chosen.tolist()) in self._answers or (not has_excerpts and tries % 2 == 0):
                chosen = chosen[: self._rng.integers(len(chosen)) + 1]
            if self._flips(chosen):
                return chosen
            if has_excerpts and tries >= _PLAIN_TRIES:
                self._learn_from_excerpts()

    def _learn_from_excerpts(self) -> None:
        runs = []
        for _ in range(_EXCERPTS):
            chosen = np.sort(self._draw(1))
            start = self._rng.integers(1 - _EXCERPT_SWAPS, len(chosen))
            runs.append(chosen[max(0, start) : start + _EXCERPT_SWAPS])
        for chosen, margin in zip(runs, self._scorer.margins(list(map(self._excerpt, runs))), strict=True):
            if math.isfinite(margin):
                self._beliefs.learn_sign(chosen, is_positive=margin < 0)

    def _excerpt(self, chosen: np.ndarray) -> Changes:
        """These neighbouring swaps, with the rest of the text cut away."""
        text, changes = self._swaps.text, dict(self._swaps.changes(chosen))
        start, stop = min(changes) - _CONTEXT, text.touched(text.edits(changes)[-1]).stop + _CONTEXT
        if start > 0:
            changes[0] = text.edit(0, text.spans[start][0], "")
        if stop < len(text):
            changes[stop] = text.edit(text.spans[stop][0], len(text.string), "")
        return changes

    def _shrink(self, chosen: np.ndarray) -> np.ndarray:
        """Undoes edits in ever smaller groups, the least promising first, for as long as the text stays flipped."""
        size = len(chosen)
        while size > 1:
            size = math.ceil(size / 2)
            order = chosen[np.argsort(self._beliefs.means[chosen], kind="stable")]
            for group in np.split(order, range(size, len(order), size)):
                if len(rest := np.setdiff1d(chosen, group)) and self._flips(rest):
                    chosen = rest
        return chosen

    def _shake(self, chosen: np.ndarray) -> np.ndarray:
        """Drops a few edits and adds many, among which one may do the work of several."""
        kept = self._rng.permutation(chosen)[math.ceil(_SHAKEN_OUT * len(chosen)) :]
        others = self._draw(1)
        added = others[~np.isin(self._swaps.positions[others], self._swaps.positions[kept])][: len(chosen)]
        return self._swaps.compatible(np.concatenate([kept, added]))

    def _draw(self, daring: float) -> np.ndarray:
        return self._beliefs.leaders(self._beliefs.draw(self._rng, daring))

    def _flips(self, chosen: np.ndarray) -> bool:
        """Each flip that keeps to the rules becomes the result, since the queries may end at any time."""
        if (key := frozenset(chosen.tolist())) in self._answers:
            self._repeats_left -= 1
            if self._repeats_left < 0:
                raise Exhausted
            return self._answers[key]
        scorer, changes = self._scorer, self._swaps.changes(chosen)
        trial = Trial(changes, float(scorer.margins([changes])[0]))
        self._answers[key] = trial.margin < 0
        if trial.margin < 0 and scorer.allows_at_once(changes):
            scorer.wins(trial)
        return trial.margin < 0
