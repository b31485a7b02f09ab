"""What an attack wants of the victim."""

from typing import NamedTuple

import numpy as np


class Goal(NamedTuple):
    label: int
    target: int | None = None  # without one, any class but `label` will do

    def margin(self, logits: np.ndarray) -> np.ndarray:
        """How far each of [..., classes] is from the goal, which is reached below zero. No class is infinitely far."""
        own = self.label if self.target is None else self.target
        rivals = logits.copy()
        rivals[..., own] = -np.inf
        lead = logits[..., own] - rivals.max(axis=-1)
        return np.fmin(lead if self.target is None else -lead, np.inf)

    def slope(self, logits: np.ndarray) -> np.ndarray:
        """The margin's derivative by each of one text's logits."""
        own = self.label if self.target is None else self.target
        slope = np.zeros_like(logits)
        slope[own] = 1
        slope[np.where(slope, -np.inf, logits).argmax()] = -1
        return slope if self.target is None else -slope


def probability(margin: np.ndarray | float) -> np.ndarray:
    """The probability that a margin stands for: with two classes, that of the true one."""
    return np.exp(-np.logaddexp(0, -margin))
