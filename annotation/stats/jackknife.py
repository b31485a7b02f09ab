"""The two-way jackknife: how far an estimate moves when one rater, one source or one of their cells is left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotation.stats.distributions import Codes, Floats

_ROUNDING = 1e-24  # a variance below this is floating-point noise


class Clusters(NamedTuple):
    """The answers' sum and count in each cluster that has any."""

    keys: Codes  # ascending
    sums: Floats
    counts: Floats

    @classmethod
    def of(cls, keys: Codes, values: Floats) -> "Clusters":
        distinct, position = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(position, values).astype(float), np.bincount(position).astype(float))

    @property
    def freedom(self) -> float:
        """The effective number of clusters, less one. It falls when a few of them hold most of the answers."""
        return max(1.0, float(self.counts.sum() ** 2 / (self.counts**2).sum()) - 1)


@dataclass(frozen=True)
class AnswerSample:
    """One method's answers to one task. Raters and sources are numbered alike in samples that are compared."""

    raters: Codes
    sources: Codes
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    @property
    def cells(self) -> Codes:
        return self.raters << 32 | self.sources

    @cached_property
    def clusters(self) -> tuple[Clusters, Clusters, Clusters]:
        by_rater, by_source, by_cell = (Clusters.of(k, self.values) for k in (self.raters, self.sources, self.cells))
        return by_rater, by_source, by_cell

    @property
    def supports_an_interval(self) -> bool:
        return all(len(clusters.keys) >= 2 for clusters in self.clusters)


class Variance(NamedTuple):
    raters: float
    sources: float
    cells: float
    rater_freedom: float
    source_freedom: float

    @classmethod
    def of(cls, shifts: Sequence[Floats], samples: Sequence[AnswerSample]) -> "Variance":
        """Sums the estimate's shifts on leaving out each rater, each source and each cell of `samples`."""
        raters, sources, cells = ((len(shift) - 1) / len(shift) * float(np.square(shift).sum()) for shift in shifts)
        rater_freedom, source_freedom = (min(sample.clusters[way].freedom for sample in samples) for way in (0, 1))
        return cls(raters, sources, cells, rater_freedom, source_freedom)

    @property
    def of_difference(self) -> float:
        variance = max(self.raters + self.sources - self.cells, self.raters, self.sources)
        return variance if variance > _ROUNDING else 0.0

    @property
    def of_mean(self) -> float:
        return max(self.of_difference, self.cells if self.cells > _ROUNDING else 0.0)

    def df(self, variance: float) -> float:
        """Satterthwaite's degrees of freedom, kept between the scarcer kind of cluster and both kinds together."""
        fewest, most = min(self.rater_freedom, self.source_freedom), self.rater_freedom + self.source_freedom
        spread = self.raters**2 / self.rater_freedom + self.sources**2 / self.source_freedom
        if not variance:
            return fewest
        return min(most, max(fewest, variance**2 / spread)) if spread else most


Statistic = Callable[[Floats, Floats], Floats]  # of a sample's sum and count, element by element


def jackknife(
    sample: AnswerSample, minus: AnswerSample | None = None, statistic: Statistic = np.divide
) -> tuple[float, Variance]:
    """A statistic of `sample`, by default its mean, less the same of `minus`; and the variance of that."""
    samples = [sample] if minus is None else [sample, minus]
    estimate = 0.0
    keys: list[list[Codes]] = [[], [], []]
    shifts: list[list[Floats]] = [[], [], []]
    for sign, part in zip((1, -1), samples, strict=False):
        total, count = np.array([part.values.sum()]), np.array([float(len(part))])
        whole = float(statistic(total, count)[0])
        estimate += sign * whole
        for way, clusters in enumerate(part.clusters):
            keys[way].append(clusters.keys)
            shifts[way].append(sign * (statistic(total - clusters.sums, count - clusters.counts) - whole))
    return estimate, Variance.of(list(map(_add_by_cluster, keys, shifts)), samples)


def _add_by_cluster(keys: list[Codes], shifts: list[Floats]) -> Floats:
    """A cluster with answers in both samples leaves both at once."""
    if len(keys) == 1:
        return shifts[0]
    joined = np.concatenate(keys)
    order = np.argsort(joined, kind="stable")  # merges two sorted runs in linear time
    starts = np.flatnonzero(np.diff(joined[order], prepend=-1))
    return np.add.reduceat(np.concatenate(shifts)[order], starts)
