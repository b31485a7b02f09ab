"""Made-up raters whose long-run results are known exactly, though they and the texts differ as real ones do."""

import math
from collections import defaultdict
from collections.abc import Hashable
from random import Random
from statistics import NormalDist

from annotation.models import ORIGINAL
from annotation.questions.base import Draw, QuestionSpec
from annotation.questions.tasks import Task
from attacks.errors import InputError

Effects = dict[str, dict[str, float]]  # question -> method -> the true mean of its answers

# Shares of an answer's variance.
_RATER, _SOURCE, _TASTE, _ITEM = 0.12, 0.1, 0.04, 0.12
_NOISE = 1 - _RATER - _SOURCE - _TASTE - _ITEM


def true_effects(tasks: list[Task], methods: list[str], chosen: dict[str, list[float]]) -> Effects:
    """Each is the mean of a question's first measure."""
    asked = [(task, question) for task in tasks for question in task.questions if question.measures]
    if unused := chosen.keys() - {question.key for _, question in asked}:
        raise InputError(f"This study has no {min(unused)} task.")
    effects = {}
    for task, question in asked:
        key, (low, high) = question.key, question.measures[0].scale
        first, last = (low + share * (high - low) for share in question.preset.simulated_range)
        spread = [round(first + (last - first) * i / max(1, len(methods) - 1), 3) for i in range(len(methods))]
        values = chosen.get(key, spread)
        if len(values) != len(methods) or not all(low <= value <= high for value in values):
            raise InputError(f"For {key}, give one value from {low} to {high} for each of {', '.join(methods)}.")
        effects[key] = dict(zip(methods, values, strict=True))
        if task.originals_per_row(len(methods)):
            effects[key][ORIGINAL] = round(low + question.preset.simulated_originals * (high - low), 3)
    return effects


class SimulatedRaters:
    def __init__(self, effects: Effects, seed: int) -> None:
        self._effects = effects
        self._random = Random(f"crowd {seed}")
        self._traits: dict[Hashable, float] = defaultdict(self._random.gauss)

    def draw(self, question: QuestionSpec, *, rater: int, source: int, method: str) -> Draw:
        """Traits and noise sum to a standard normal, whose quantile is uniform; so the mean is just the true one."""
        parts = [
            (_RATER, ("rater", rater)),
            (_SOURCE, ("source", source)),
            (_TASTE, ("rater", rater, method)),
            (_ITEM, ("source", source, method)),
        ]
        level = sum(math.sqrt(share) * self._traits[question.key, key] for share, key in parts)
        quantile = NormalDist().cdf(level + math.sqrt(_NOISE) * self._random.gauss())
        mean, scale = self._effects[question.key][method], question.measures[0].scale
        return lambda trials: _binomial_quantile(trials, (mean - scale.low) / scale.width, quantile)


def _binomial_quantile(trials: int, chance: float, quantile: float) -> int:
    if chance in (0, 1):
        return trials if chance else 0
    below = 0.0
    for successes in range(trials):
        # In logarithms, since from about a thousand trials the number of ways is too large for a float.
        ways = math.lgamma(trials + 1) - math.lgamma(successes + 1) - math.lgamma(trials - successes + 1)
        below += math.exp(ways + successes * math.log(chance) + (trials - successes) * math.log1p(-chance))
        if quantile <= below:
            return successes
    return trials
