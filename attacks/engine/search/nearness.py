"""The paper's two metrics for choosing among a word's candidates, and their combination."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from attacks.engine.gives import Gives
from attacks.engine.search.scorer import Scorer


class Nearness(NamedTuple):
    metric: str
    max_distance: float
    min_cosine: float
    nearest: int

    def attempts(self, scorer: Scorer, shift: np.ndarray | None = None) -> Iterator[dict[int, np.ndarray]]:
        """For each metric in turn, each position's swaps nearest to its word's vector plus `shift`.

        Thresholds bound the distance from the word itself. A retry that offers no new swap is left out.
        A black box has no vectors, so the lexicon's order counts instead. Only synonyms are near or far, so every
        other kind of edit is always offered.
        """
        swaps, victim = scorer.swaps, scorer.victim
        if victim.gives < Gives.GRADIENTS:
            yield self._choose(scorer, np.zeros(len(swaps)), np.ones(len(swaps), dtype=bool))
            return
        new = victim.embed([word if isinstance(word, str) else "" for word in swaps.words])
        old = victim.embed(scorer.text.words)[swaps.positions]
        aim = old if shift is None else old + shift[swaps.positions]
        tried: dict[int, np.ndarray] = {}
        if self.metric != "cosine":
            yield (tried := self._choose(scorer, _squared(new - aim), _squared(new - old) <= self.max_distance))
        if self.metric != "euclidean":
            choices = self._choose(scorer, -_cosine(new, aim), _cosine(new, old) >= self.min_cosine)
            if any(not set(options) <= set(tried.get(at, ())) for at, options in choices.items()):
                yield choices

    def _choose(self, scorer: Scorer, distances: np.ndarray, is_within: np.ndarray) -> dict[int, np.ndarray]:
        swaps = scorer.swaps
        order = np.lexsort((distances, ~is_within, ~swaps.is_synonym, swaps.positions))  # stays within each position
        ranks = np.arange(len(swaps)) - swaps.positions.searchsorted(swaps.positions)
        is_chosen = ~swaps.is_synonym[order] | (is_within[order] & (ranks < self.nearest))
        choices = {at: order[options[is_chosen[options]]] for at, options in swaps.at.items()}
        return {at: options for at, options in choices.items() if len(options)}


def _squared(vectors: np.ndarray) -> np.ndarray:
    return np.vecdot(vectors, vectors)


def _cosine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.vecdot(first, second) / np.sqrt(_squared(first) * _squared(second)).clip(min=1e-12)
