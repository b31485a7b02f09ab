"""Answers as columns of numbers, whether they came from the database or from a file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.questions import TASKS
from annotation.stats.distributions import Codes, Floats
from annotation.stats.estimates import FIVE_POINTS, SHARE, Scale
from annotation.stats.jackknife import Sample

TASK_CODES = {name: task.code for name, task in TASKS.items()}
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class AnswerTable:
    """One entry of each column per answer. Raters and sources are numbered from 0; checks and practice are not here."""

    tasks_asked: list[str]  # whether or not they have answers yet
    method_names: list[str]
    tasks: Codes  # see TASK_CODES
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

    def of_task(self, name: str) -> "AnswerTable":
        return self.where(self.tasks == TASK_CODES[name])

    def sample(self, mask: Mask) -> Sample:
        rows = np.flatnonzero(mask)
        return Sample(self.raters[rows], self.sources[rows], self.values[rows])

    def of_method(self, name: str) -> Sample:
        return self.sample(self.methods == self.method_names.index(name))

    def scale_of(self, task: str) -> Scale:
        return self.rating_scale if task == "similarity" else SHARE


def distinct(codes: Codes) -> int:
    return int(np.count_nonzero(np.bincount(codes)))
