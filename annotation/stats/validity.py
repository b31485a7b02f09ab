"""The human-validated success rate: the share of attacks that fool the model and that people also accept."""

import math
from collections.abc import Sequence

import numpy as np

from annotation.stats.distributions import Codes, Floats
from annotation.stats.estimates import Estimate, bounded
from annotation.stats.jackknife import AnswerSample, Variance
from attacks.engine.metrics.intervals import wilson


def validity(similar: AnswerSample, labels: AnswerSample, strata: Codes, weights: Sequence[float]) -> Estimate:
    """The stratum-weighted mean, over one method's items, of (share rated similar) x (share labelled rightly).

    Both samples hold ones and zeros; `labels` is empty where that task did not run. `strata` gives each source's
    stratum, and `weights` each stratum's share of the method's successes.
    """
    if not len(similar):
        return Estimate()
    rated = np.isin(labels.sources, similar.sources)
    both = AnswerSample(
        np.concatenate([similar.raters, labels.raters[rated]]),
        np.concatenate([similar.sources, labels.sources[rated]]),
        np.concatenate([similar.values, labels.values[rated]]),
    )
    cells, cell_of_answer = np.unique(both.cells, return_inverse=True)
    sources, item_of_cell = np.unique(cells & 0xFFFFFFFF, return_inverse=True)
    _, rater_of_cell = np.unique(cells >> 32, return_inverse=True)

    is_label = np.arange(len(both)) >= len(similar)
    tallies = np.array([both.values * ~is_label, ~is_label, both.values * is_label, is_label])
    by_cell = _sum_by(cell_of_answer, tallies)
    by_item = _sum_by(item_of_cell, by_cell)
    in_stratum = strata[sources] == np.arange(len(weights))[:, None]  # strata x items

    terms = _item_terms(by_item)[:, None] * in_stratum  # terms x strata x items
    totals = terms.sum(axis=-1, keepdims=True)
    value = float(_weighted_validity(totals, weights)[0])
    if not similar.supports_an_interval:
        return Estimate(value)

    without_cell = _item_terms(by_item[:, item_of_cell] - by_cell)[:, None] * in_stratum[:, item_of_cell]
    cell_changes = without_cell - terms[..., item_of_cell]
    changes = (_sum_by(rater_of_cell, cell_changes), -terms, cell_changes)
    shifts = [_weighted_validity(totals + change, weights) - value for change in changes]
    return bounded(value, Variance.of(shifts, [similar]), count=len(similar))._replace(p=None)


def validated_rate(successful: int, attempted: int, valid: Estimate) -> Estimate:
    """Success rate x validity. Each end of the interval adds the two factors' errors in squares, on the log scale."""
    if not attempted or valid.value is None:
        return Estimate()
    rate = successful / attempted
    value = rate * valid.value
    if valid.low is None or valid.high is None:
        return Estimate(value)
    rate_low, rate_high = wilson(rate, attempted)
    if not value:
        return Estimate(0.0, 0.0, rate_high * valid.high)
    below = math.hypot(math.log(rate_low / rate), math.log(valid.low / valid.value)) if valid.low else math.inf
    above = math.hypot(math.log(rate_high / rate), math.log(valid.high / valid.value))
    return Estimate(value, value * math.exp(-below), min(1.0, value * math.exp(above)))


def _sum_by(groups: Codes, rows: Floats) -> Floats:
    sums = [np.bincount(groups, row) for row in rows.reshape(-1, len(groups))]
    return np.array(sums, dtype=float).reshape(*rows.shape[:-1], -1)


def _item_terms(tallies: Floats) -> Floats:
    """What each item adds to: the items rated, their similarity, that of the labelled ones, and their validity."""
    agreeing, ratings, right, labels = tallies
    similarity = _ratio(agreeing, ratings)
    return np.array([ratings > 0, similarity, similarity * (labels > 0), similarity * _ratio(right, labels)])


def _weighted_validity(totals: Floats, weights: Sequence[float]) -> Floats:
    items, similarity, labelled_similarity, valid = totals  # each strata x variations
    # Fewer items may be labelled than rated. The labelled ones then say what share of similarity keeps its label.
    kept_anywhere = _ratio(valid.sum(axis=0), labelled_similarity.sum(axis=0), otherwise=1.0)
    kept = _ratio(valid, labelled_similarity, otherwise=kept_anywhere)
    present = np.array(weights)[:, None] * (items > 0)
    return _ratio((present * _ratio(similarity, items) * kept).sum(axis=0), present.sum(axis=0))


def _ratio(top: Floats, bottom: Floats, otherwise: Floats | float = 0.0) -> Floats:
    some = bottom > 1e-9  # a sum less all its parts may not be exactly zero
    return np.where(some, top / np.where(some, bottom, 1.0), otherwise)
