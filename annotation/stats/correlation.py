"""How closely a score follows people's answers, and how closely any score could."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from annotation.stats.agreement import alpha_of_paired
from annotation.stats.distributions import Codes, Floats, t_quantile
from annotation.stats.estimates import Estimate
from annotation.stats.jackknife import AnswerSample
from annotation.stats.numbering import numbered
from annotation.stats.scales import Level

LEAST_SOURCES = 10
MOST_GROUPS = 100  # of sources, left out in turn; more would cost time and gain little
_NEARLY_ONE = 1 - 1e-9

Correlation = Callable[[NDArray[np.bool_]], float | None]  # among the rows that are kept


def rank_correlation(scores: Floats, items: Codes, answers: AnswerSample) -> Estimate:
    """Spearman's correlation of the items' scores and mean answers. It has no value if either is the same throughout.

    `scores` and `items` have an entry for each answer.
    """
    _, items = numbered(items)
    counts = np.bincount(items)
    one_answer = np.empty_like(counts)  # about each item
    one_answer[items] = np.arange(len(items))
    means = np.round(np.bincount(items, answers.values) / counts, 9)  # so that equal means tie
    codes = [np.unique(values, return_inverse=True)[1] for values in (scores[one_answer], means)]

    def among(kept: NDArray[np.bool_]) -> float | None:
        x, y = (_centred_ranks(each[kept]) for each in codes)
        return float(x @ y / spread) if (spread := math.sqrt((x @ x) * (y @ y))) else None

    def from_raters(correlation: float) -> float:
        """What it adds that one rater's answers pull the same way, as a careless rater's do. To first order."""
        x, y = (ranks / ranks.std() for ranks in map(_centred_ranks, codes))
        order = np.argsort(means)
        x, y = x[items], np.interp(answers.values, means[order], y[order])
        pulls = x * y - correlation * (x**2 + y**2) / 2
        pulls = (pulls - np.average(pulls, weights=1 / counts[items])) / counts[items] / len(counts)
        cells = answers.raters << 32 | answers.sources
        by_rater, by_cell = (
            np.bincount(np.unique(keys, return_inverse=True)[1], pulls) for keys in (answers.raters, cells)
        )
        return max(0.0, float(by_rater @ by_rater - by_cell @ by_cell)) / (1 - min(correlation**2, _NEARLY_ONE)) ** 2

    return _resampled(among, answers.sources[one_answer], pairs=len(counts), added_variance=from_raters)


def ceiling(items: Codes, answers: AnswerSample, level: Level) -> Estimate:
    """The correlation with the items' mean answers that a score would have if it knew their true means.

    Alpha, from the items with several answers, is the share of one answer's variance that is true. A mean of n answers
    has an nth of the noise, so the ceiling allows for the number that each item really has.
    """
    _, items = numbered(items)
    counts = np.bincount(items)
    several = counts[items] > 1
    items, (distinct, codes) = items[several], np.unique(answers.values[several], return_inverse=True)
    agreement = _resampled(
        lambda kept: alpha_of_paired(items[kept], distinct, codes[kept], level),
        answers.sources[several],
        pairs=int(np.sum(counts - 1)),
    )

    def allowed_by(true: float | None) -> float | None:
        return None if true is None else math.sqrt(true / (true + (1 - true) * np.mean(1 / counts)) if true > 0 else 0)

    return Estimate(*map(allowed_by, agreement))


def percentiles(values: Floats) -> Floats:
    """Each value's place among them, between 0 and 1. Equal values share the middle of theirs."""
    return 0.5 + _centred_ranks(np.unique(values, return_inverse=True)[1]) / max(len(values), 1)


def _centred_ranks(codes: Codes) -> Floats:
    counts = np.bincount(codes)
    return (np.cumsum(counts) - counts / 2 - len(codes) / 2)[codes]


def _resampled(
    correlation: Correlation, sources: Codes, *, pairs: int, added_variance: Callable[[float], float] = lambda _: 0
) -> Estimate:
    """The jackknife over sources, whose variants are not independent. Fisher's scale keeps it between -1 and 1."""
    distinct, places = np.unique(sources, return_inverse=True)
    if len(distinct) < LEAST_SOURCES or (value := correlation(np.ones(len(sources), dtype=bool))) is None:
        return Estimate()
    count = min(len(distinct), MOST_GROUPS)
    groups = places % count
    without = [correlation(groups != group) or 0.0 for group in range(count)]
    whole, *others = np.arctanh(np.clip([value, *without], -_NEARLY_ONE, _NEARLY_ONE))
    # No less than is usual for independent pairs, since a small sample may happen to hold none of the rare surprises.
    variance = max((count - 1) * float(np.var(others)), (1 + value**2 / 2) / (pairs - 3)) + added_variance(value)
    margin = t_quantile(count - 1) * math.sqrt(variance)
    return Estimate(value, min(value, math.tanh(whole - margin)), max(value, math.tanh(whole + margin)))
