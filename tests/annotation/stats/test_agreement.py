import csv

import numpy as np
import pytest
from nltk.metrics import AnnotationTask, binary_distance, interval_distance

from annotation.stats.agreement import alpha

KRIPPENDORFFS_EXAMPLE = ["123321412...", "1233224125..", ".33323422513", "12332441251."]


def alpha_of(rows, level):
    _, units, values = np.array(rows).T
    return alpha(units.astype(np.int64), values.astype(float), level)


@pytest.mark.parametrize(("level", "expected"), [("nominal", 0.7434), ("ordinal", 0.8154), ("interval", 0.8491)])
def test_alpha_matches_krippendorffs_example(level, expected):
    rows = [(r, u, int(v)) for r, line in enumerate(KRIPPENDORFFS_EXAMPLE) for u, v in enumerate(line) if v != "."]
    assert alpha_of(rows, level) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("level", "distance"), [("nominal", binary_distance), ("interval", interval_distance)])
def test_alpha_matches_nltk_on_ragged_ratings(seed, level, distance):
    random = np.random.default_rng(seed)
    rows = [(r, u, int(u % 3 + random.integers(3))) for r in range(6) for u in range(25) if random.random() < 0.4]
    assert alpha_of(rows, level) == pytest.approx(AnnotationTask(rows, distance).alpha())


def test_alpha_of_two_real_annotators_is_close_to_their_kappa(shared_data):
    with (shared_data / "ratings/incrediblae.csv").open(encoding="utf-8") as file:
        pairs = [(row["annotator1_stance"], row["annotator2_stance"]) for row in csv.DictReader(file)]
    rows = [(r, u, float(v)) for u, pair in enumerate(pairs) if all(pair) for r, v in enumerate(pair)]
    reference = AnnotationTask(rows)
    assert reference.kappa() == pytest.approx(0.5241, abs=5e-5)
    assert alpha_of(rows, "nominal") == pytest.approx(reference.alpha())
    assert alpha_of(rows, "nominal") == pytest.approx(0.5241, abs=0.01)


def test_alpha_is_undefined_without_repeats_or_without_variety():
    assert alpha_of([(0, 0, 1), (0, 1, 5)], "ordinal") is None
    assert alpha_of([(0, 0, 3), (1, 0, 3)], "ordinal") is None
