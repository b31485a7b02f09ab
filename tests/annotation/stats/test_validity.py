import numpy as np
import pytest

from annotation.stats.estimates import Estimate, bounded
from annotation.stats.jackknife import AnswerSample, Variance
from annotation.stats.validity import validated_rate, validity
from attacks.engine.metrics.intervals import wilson

STRATA = np.array([0, 0, 0, 0, 1, 1, 1])
WEIGHTS = [0.75, 0.25]


def sample(rows):
    raters, sources, values = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return AnswerSample(raters, sources, values.astype(float))


def test_validity_multiplies_within_items_and_weights_the_strata():
    similar = sample([(0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 0), (0, 4, 1), (1, 4, 0)])
    labels = sample([(2, 0, 1), (3, 0, 0), (2, 1, 1), (2, 4, 0)])
    assert validity(similar, labels, STRATA, WEIGHTS).value == pytest.approx(0.75 * (0.5 + 0.5) / 2 + 0.25 * 0)
    assert validity(similar, sample([]), STRATA, WEIGHTS).value == pytest.approx(0.75 * 0.75 + 0.25 * 0.5)


def test_items_without_labels_keep_their_label_as_often_as_the_labelled_ones():
    similar = sample([(0, source, 1) for source in range(5)])
    assert validity(similar, sample([(1, 0, 1), (1, 1, 0)]), STRATA, WEIGHTS).value == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(4))
def test_its_interval_equals_leaving_each_cluster_out_by_hand(seed):
    random = np.random.default_rng(seed)
    similar = [(r, s, random.random() < 0.7) for r in range(5) for s in range(7) if r == s % 5 or random.random() < 0.5]
    labels = [(r, s, random.random() < 0.8) for r in range(3, 8) for s in range(7) if random.random() < 0.3]

    def estimate(keep):
        return validity(sample(list(filter(keep, similar))), sample(list(filter(keep, labels))), STRATA, WEIGHTS)

    whole = estimate(bool)
    shifts = [
        np.array([estimate(lambda row, g=g, of=of: of(row) != g).value for g in set(map(of, similar + labels))])
        - whole.value
        for of in (lambda row: row[0], lambda row: row[1], lambda row: row[:2])
    ]
    expected = bounded(whole.value, Variance.of(shifts, [sample(similar)]), count=len(similar))
    assert whole[:3] == pytest.approx(expected[:3])


def test_the_validated_rate_carries_both_errors():
    valid = Estimate(0.5, 0.4, 0.6)
    assert validated_rate(8 * 10**8, 10**9, valid)[:3] == pytest.approx((0.4, 0.32, 0.48), abs=1e-4)
    assert validated_rate(8, 10, Estimate(1.0, 1.0, 1.0))[1:3] == pytest.approx(wilson(0.8, 10))
    both = validated_rate(8, 10, valid)
    assert both.low < 0.5 * wilson(0.8, 10)[0]
    assert both.high > 0.48


def test_no_validity_or_no_success_rate_gives_no_validated_rate():
    assert validated_rate(8, 10, Estimate()) == validated_rate(0, 0, Estimate(0.5, 0.4, 0.6)) == Estimate()
    assert validated_rate(8, 10, Estimate(0.0, 0.0, 0.2)).high > 0
