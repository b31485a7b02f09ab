"""Answers as columns of numbers, whether they came from the database or from a file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.questions import MEANING_TASK, Task
from annotation.stats.distributions import Codes, Floats
from annotation.stats.estimates import FIVE_POINTS, Scale
from annotation.stats.jackknife import AnswerSample
from annotation.stats.planner import LEAST_SHARED_SOURCES
from annotation.terms import ORIGINAL

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class AnswerTable:
    """One entry of each column per answer. Raters and sources are numbered from 0; checks and practice are not here."""

    tasks_asked: list[str]  # whether or not they have answers yet
    method_names: list[str]
    tasks: Codes  # their codes
    methods: Codes  # places in `method_names`
    raters: Codes
    sources: Codes
    values: Floats
    shared: Mask  # every method flipped this answer's source
    excluded: Mask
    rating_scale: Scale = FIVE_POINTS

    def __len__(self) -> int:
        return len(self.values)

    def where(self, mask: Mask) -> "AnswerTable":
        if mask.all():
            return self
        rows = np.flatnonzero(mask)
        columns: dict[str, Any] = {name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    def of_task(self, task: Task) -> "AnswerTable":
        return self.where(self.tasks == task.code)

    def sample(self, mask: Mask) -> AnswerSample:
        rows = np.flatnonzero(mask)
        return AnswerSample(self.raters[rows], self.sources[rows], self.values[rows])

    def of_method(self, name: str) -> AnswerSample:
        return self.sample(self.methods == self.method_names.index(name))

    def like_for_like(self) -> "AnswerTable | None":
        """The answers on shared sources that were judged in every method's variant; None if those are too few.

        A table with no second stratum, such as one from elsewhere, is taken whole.
        """
        methods = [code for code, name in enumerate(self.method_names) if name != ORIGINAL]
        if self.shared.all() or len(methods) < 2:
            return self
        complete = np.ones(self.sources.max() + 1, dtype=bool)
        for code in methods:
            complete &= np.bincount(self.sources[self.shared & (self.methods == code)], minlength=len(complete)) > 0
        if complete.sum() < LEAST_SHARED_SOURCES:
            return None
        return self.where(complete[self.sources] | (self.shared & ~np.isin(self.methods, methods)))

    def scale_of(self, task: Task) -> Scale:
        return self.rating_scale if task is MEANING_TASK else task.scale


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))
