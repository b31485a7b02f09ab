"""Means, differences and d' with their 95% intervals. Whatever the answers cannot support is None."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.stats.distributions import Floats, normal_quantiles, t_quantile, two_sided_p
from annotation.stats.jackknife import AnswerSample, Statistic, Variance, jackknife
from annotation.stats.scales import SHARE, Scale
from attacks.engine.metrics.intervals import wilson


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def mean(sample: AnswerSample, scale: Scale = SHARE) -> Estimate:
    """The mean. Its p-value tests the middle of the scale, which for a choice between two is chance."""
    if not sample.supports_an_interval:
        return Estimate(float(sample.values.mean()) if len(sample) else None)
    return bounded(*jackknife(sample), count=len(sample), scale=scale)


def bounded(value: float, variance: Variance, *, count: int, scale: Scale = SHARE) -> Estimate:
    """Wilson's interval for as many independent trials as would have this variance, so it never leaves the scale."""
    share = min(1.0, max(0.0, (value - scale.low) / scale.width))
    spread = variance.of_mean / scale.width**2
    trials = share * (1 - share) / spread if spread and 0 < share < 1 else count
    df = variance.df(variance.of_mean)
    low, high = (scale.low + end * scale.width for end in wilson(share, trials, t_quantile(df)))
    return Estimate(value, min(low, value), max(high, value), two_sided_p(df, (2 * share - 1) * math.sqrt(trials)))


def difference(first: AnswerSample, second: AnswerSample, statistic: Statistic = np.divide) -> Estimate:
    """The first sample's mean, or other statistic, less the second's."""
    if not len(first) or not len(second):
        return Estimate()
    if not (first.supports_an_interval and second.supports_an_interval):
        both = statistic(np.array([first.values.sum(), second.values.sum()]), np.array([len(first), len(second)]))
        return Estimate(float(both[0] - both[1]))
    value, variance = jackknife(first, second, statistic)
    if not variance.of_difference:
        return Estimate(value)
    error, df = math.sqrt(variance.of_difference), variance.df(variance.of_difference)
    margin = t_quantile(df) * error
    return Estimate(value, value - margin, value + margin, two_sided_p(df, value / error))


def d_prime(variants: AnswerSample, originals: AnswerSample) -> Estimate:
    """How well people tell variants from originals, however ready they are to say "modified"."""
    return difference(variants, originals, _z_score)


def _z_score(said_modified: Floats, answers: Floats) -> Floats:
    return normal_quantiles((said_modified + 0.5) / (answers + 1))  # finite even at 0% and 100%


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction over the tests that could be made."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(ranked):
        floor = corrected[index] = max(floor, min(1.0, (len(ranked) - rank) * p))
    return corrected
