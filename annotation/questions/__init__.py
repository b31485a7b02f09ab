"""The tasks that a volunteer can be given. A new one is a module with a subclass of `Task`, listed in `TASKS`."""

from collections.abc import Collection

from annotation.questions.base import Task, TaskRole
from annotation.questions.label import Label
from annotation.questions.lineup import Lineup
from annotation.questions.pair import Pair
from annotation.questions.similarity import Similarity

# In the order given: a task that shows both versions teaches what edits look like, so it comes after the others.
TASKS: dict[str, Task] = {task.name: task for task in (Lineup(), Label(), Pair(), Similarity())}
TASK_BY_CODE = {task.code: task for task in TASKS.values()}
assert len(TASK_BY_CODE) == len(TASKS), "Two tasks share a code."

# Validity is made of these two, so each of their roles has exactly one task.
[MEANING_TASK] = (task for task in TASKS.values() if task.role is TaskRole.MEANING)
[LABEL_TASK] = (task for task in TASKS.values() if task.role is TaskRole.LABEL)


def in_report_order(names: Collection[str]) -> list[Task]:
    return [task for _, task in sorted(TASK_BY_CODE.items()) if task.name in names]
