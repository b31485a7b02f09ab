"""What people said about each variant, lined up with the models' scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.analysis.answers import AnswerTable, Mask
from annotation.analysis.comparisons import interval
from annotation.questions.measures import Measure
from annotation.stats.correlation import rank_correlation
from annotation.stats.distributions import Codes, Floats
from annotation.stats.estimates import Estimate, mean
from annotation.stats.jackknife import AnswerSample
from annotation.stats.scales import SHARE, Scale
from annotation.terms import ORIGINAL
from attacks.formats.figures import Interval


@dataclass(frozen=True)
class ItemAnswers:
    """The answers for one measure that count. Originals are left out, since a metric has no score for them."""

    items: Codes  # of each answer
    sample: AnswerSample
    size: int  # the number of items, answered or not

    @classmethod
    def of(cls, table: AnswerTable, items: Codes, measure: Measure | None, size: int) -> "ItemAnswers":
        asked = table.measures == (table.measures_asked.index(measure) if measure else -1)
        rows = asked & ~table.excluded & (table.methods != table.method_names.index(ORIGINAL))
        return cls(items[rows], table.sample(rows), size)

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self.items, minlength=self.size)

    @cached_property
    def answered(self) -> Mask:
        return self.counts > 0

    @property
    def sums(self) -> Floats:
        return np.bincount(self.items, self.sample.values, self.size).astype(float)

    @property
    def sources(self) -> Codes:
        """Of the items that were answered."""
        by_item = np.zeros(self.size, dtype=np.int64)
        by_item[self.items] = self.sample.sources
        return by_item[self.answered]

    @property
    def means(self) -> Floats:
        """Of the items that were answered."""
        return (self.sums / np.maximum(self.counts, 1))[self.answered]

    def about(self, items: Mask) -> "ItemAnswers":
        rows = items[self.items]
        return ItemAnswers(self.items[rows], self.sample.where(rows), self.size)

    def with_values(self, values: NDArray[Any]) -> "ItemAnswers":
        return replace(self, sample=replace(self.sample, values=values.astype(float)))

    def correlation_with(self, scores: Floats) -> Estimate:
        return rank_correlation(scores[self.items], self.items, self.sample)

    def mean_over_items(self, scale: Scale = SHARE) -> Interval:
        """Each item counts once, however many answers it has."""
        return interval(mean(replace(self.sample, weights=1 / self.counts[self.items]), scale))
