"""Made-up raters whose long-run results are known exactly, though they and the texts differ as real ones do."""

import math
from collections import defaultdict
from collections.abc import Hashable
from random import Random
from statistics import NormalDist

from annotation.models import ORIGINAL
from annotation.questions import Task
from attacks.errors import InputError

Effects = dict[str, dict[str, float]]  # task -> method -> the true mean of its answers

# Shares of an answer's variance.
_RATER, _SOURCE, _TASTE, _ITEM = 0.12, 0.1, 0.04, 0.12
_NOISE = 1 - _RATER - _SOURCE - _TASTE - _ITEM


def true_effects(tasks: list[Task], methods: list[str], chosen: dict[str, list[float]]) -> Effects:
    if unused := chosen.keys() - {task.name for task in tasks}:
        raise InputError(f"This study has no {min(unused)} task.")
    effects = {}
    for task in tasks:
        low, high = task.scale
        first, last = task.simulated_range
        spread = [round(first + (last - first) * i / max(1, len(methods) - 1), 3) for i in range(len(methods))]
        values = chosen.get(task.name, spread)
        if len(values) != len(methods) or not all(low <= value <= high for value in values):
            raise InputError(f"For {task.name}, give one value from {low} to {high} for each of {', '.join(methods)}.")
        effects[task.name] = dict(zip(methods, values, strict=True))
        if task.originals_per_row(len(methods)):
            effects[task.name][ORIGINAL] = task.simulated_originals
    return effects


class SimulatedRaters:
    def __init__(self, effects: Effects, seed: int) -> None:
        self._effects = effects
        self._random = Random(f"crowd {seed}")
        self._traits: dict[Hashable, float] = defaultdict(self._random.gauss)

    def value(self, task: Task, *, rater: int, source: int, method: str) -> int:
        """Traits and noise sum to a standard normal, whose quantile is uniform; so the mean is just the true one."""
        parts = [
            (_RATER, ("rater", rater)),
            (_SOURCE, ("source", source)),
            (_TASTE, ("rater", rater, method)),
            (_ITEM, ("source", source, method)),
        ]
        level = sum(math.sqrt(share) * self._traits[task.name, key] for share, key in parts)
        quantile = NormalDist().cdf(level + math.sqrt(_NOISE) * self._random.gauss())
        mean = self._effects[task.name][method]
        low, high = map(int, task.scale)
        return low + _binomial_quantile(high - low, (mean - low) / (high - low), quantile)


def _binomial_quantile(trials: int, chance: float, quantile: float) -> int:
    below = 0.0
    for successes in range(trials):
        below += math.comb(trials, successes) * chance**successes * (1 - chance) ** (trials - successes)
        if quantile <= below:
            return successes
    return trials
