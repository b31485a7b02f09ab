"""What an attack wants of the victim."""

from typing import NamedTuple

import numpy as np


class Goal(NamedTuple):
    label: int
    target: int | None = None  # without one, any class but `label` will do
    confidence: float | None = None  # the least probability that the new class must have

    def margin(self, logits: np.ndarray) -> np.ndarray:
        """How far each of [..., classes] is from the goal, which is reached below zero. No class is infinitely far."""
        own = self.label if self.target is None else self.target
        rivals = logits.copy()
        rivals[..., own] = -np.inf
        lead = logits[..., own] - rivals.max(axis=-1)
        margin = lead if self.target is None else -lead
        if self.confidence is not None:
            new = rivals.argmax(axis=-1)[..., None] if self.target is None else self.target
            margin = np.maximum(margin, np.log(self.confidence / (1 - self.confidence)) - _log_odds(logits, new))
        return np.fmin(margin, np.inf)

    def slope(self, logits: np.ndarray) -> np.ndarray:
        """The margin's derivative by each of one text's logits, with any confidence left aside."""
        own = self.label if self.target is None else self.target
        slope = np.zeros_like(logits)
        slope[own] = 1
        slope[np.where(slope, -np.inf, logits).argmax()] = -1
        return slope if self.target is None else -slope


def _log_odds(logits: np.ndarray, number: np.ndarray | int) -> np.ndarray:
    """Of one class, against all the others together."""
    is_own = np.arange(logits.shape[-1]) == number
    with np.errstate(invalid="ignore"):  # an answer that names no class is NaN, and stays so
        others = np.logaddexp.reduce(np.where(is_own, -np.inf, logits), axis=-1)
    return np.where(is_own, logits, 0).sum(axis=-1) - others


def probability(margin: np.ndarray | float) -> np.ndarray:
    """The probability that a margin stands for: with two classes, that of the true one."""
    return np.exp(-np.logaddexp(0, -margin))
