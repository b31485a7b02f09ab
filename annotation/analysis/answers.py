"""Answers as columns of numbers, whether they came from the database or from a file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.questions.measures import Measure, QuestionRole
from annotation.stats.distributions import Codes, Floats
from annotation.stats.jackknife import AnswerSample
from annotation.stats.planner import LEAST_SHARED_SOURCES
from annotation.terms import ORIGINAL

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class AnswerTable:
    """One entry of each column for each figure that an answer gives. Checks and practice are not here."""

    measures_asked: list[Measure]  # whether or not they have answers yet
    method_names: list[str]
    measures: Codes  # places in `measures_asked`
    methods: Codes  # places in `method_names`
    raters: Codes
    sources: Codes
    values: Floats
    shared: Mask  # every method flipped this answer's source
    excluded: Mask
    first: Mask  # of its answer's entries, so that answers can be counted

    def __len__(self) -> int:
        return len(self.values)

    def where(self, mask: Mask) -> "AnswerTable":
        if mask.all():
            return self
        rows = np.flatnonzero(mask)
        columns: dict[str, Any] = {name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    @classmethod
    def joined(cls, tables: list["AnswerTable"]) -> "AnswerTable":
        """Their codes must mean the same already."""
        names = [name for name, column in vars(tables[0]).items() if isinstance(column, np.ndarray)]
        columns: dict[str, Any] = {name: np.concatenate([vars(table)[name] for table in tables]) for name in names}
        return replace(tables[0], **columns)

    def with_raters_renumbered(self) -> "AnswerTable":
        return replace(self, raters=np.unique(self.raters, return_inverse=True)[1])

    @property
    def answer_count(self) -> int:
        return int(self.first.sum())

    def of_measure(self, measure: Measure | None) -> "AnswerTable":
        return self.where(self.measures == (self.measures_asked.index(measure) if measure else -1))

    def measure_with(self, role: QuestionRole) -> Measure | None:
        return next((measure for measure in self.measures_asked if measure.role is role), None)

    def sample(self, mask: Mask) -> AnswerSample:
        rows = np.flatnonzero(mask)
        return AnswerSample(self.raters[rows], self.sources[rows], self.values[rows])

    def of_method(self, name: str) -> AnswerSample:
        return self.sample(self.methods == self.method_names.index(name))

    def like_for_like(self) -> "AnswerTable | None":
        """The answers on shared sources that were judged in every method's variant; None if those are too few.

        A table with no second stratum, such as one from elsewhere, is taken whole. So is a method that stands apart.
        """
        every = [code for code, name in enumerate(self.method_names) if name != ORIGINAL]
        if self.shared.all() or len(every) < 2:
            return self
        apart = [code for code in every if self.stands_apart(self.method_names[code])]
        methods = [code for code in every if code not in apart]
        complete = np.ones(self.sources.max() + 1, dtype=bool)
        for code in methods:
            complete &= np.bincount(self.sources[self.shared & (self.methods == code)], minlength=len(complete)) > 0
        if len(methods) < 2 or complete.sum() < LEAST_SHARED_SOURCES:
            return None
        alike = complete[self.sources] | (self.shared & ~np.isin(self.methods, methods))
        return self.where(alike | np.isin(self.methods, apart))

    def stands_apart(self, name: str) -> bool:
        """Whether a method has answers but none on a shared source, like one with too few successes to share any."""
        shared = self.shared[self.methods == self.method_names.index(name)]
        return bool(len(shared)) and not shared.any()


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))
