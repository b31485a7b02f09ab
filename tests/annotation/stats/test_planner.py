import pytest

from annotation.stats.planner import CHOICES, RATINGS, StudySize, detectable_difference, power, size_needed
from attacks.errors import InputError

DESIGN = {"methods": 3, "answers_per_volunteer": 60, "answers_per_item": 2}


def test_a_quarter_point_among_three_methods_needs_about_thirty_raters():
    assert size_needed(RATINGS, 0.25, **DESIGN) == pytest.approx((30, 300, 600), rel=0.12)


def test_the_papers_gap_needs_about_two_thousand_raters():
    assert size_needed(RATINGS, 3.642 - 3.612, **DESIGN).volunteers == pytest.approx(2000, rel=0.12)


@pytest.mark.parametrize("comparisons", [1, 3])
def test_planning_forwards_and_backwards_agree(comparisons):
    size = size_needed(CHOICES, 0.1, comparisons=comparisons, **DESIGN)
    smallest = detectable_difference(CHOICES, size, comparisons=comparisons)
    assert 0.097 < smallest <= 0.1
    assert power(CHOICES, size, smallest, comparisons=comparisons) == pytest.approx(0.8)


def test_hopeless_plans_are_named_as_such():
    assert detectable_difference(RATINGS, StudySize(1, 10, 10)) is None
    with pytest.raises(InputError, match="No study"):
        size_needed(RATINGS, 0, **DESIGN)
