"""How large a planned study would have to be to find a given difference between methods."""

import math
from typing import NamedTuple

from annotation.design.plan import Plan, components_of
from annotation.questions import MEANING_TASK, Task
from annotation.stats.planner import size_needed


class Needed(NamedTuple):
    task: Task
    difference: float  # in the task's own unit
    volunteers: int
    shared_sources: int
    texts_per_method: int


def texts_needed(plan: Plan, points: float) -> Needed | None:
    """The size that finds a gap of `points` in the last task or, in a yes or no, the same share of its range."""
    part = plan.tasks[-1]
    if not plan.comparisons or not part.compared or plan.study.every_variant:
        return None
    methods, answers_per_item = len(plan.attacks), plan.study.answers_per_item
    difference = points if part.task.is_rating else points / MEANING_TASK.scale.width
    size = size_needed(
        components_of(part.task),
        difference,
        methods=methods,
        answers_per_volunteer=part.compared * methods * answers_per_item / plan.volunteers,
        answers_per_item=answers_per_item,
        comparisons=plan.comparisons,
    )
    texts = math.ceil(size.sources * plan.layout.texts_per_method / part.compared)
    return Needed(part.task, difference, size.volunteers, size.sources, texts)
