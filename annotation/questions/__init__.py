"""The tasks that a volunteer can be given. A new one is a subclass of `Task`, listed here."""

from annotation.questions.base import Task
from annotation.questions.label import Label
from annotation.questions.lineup import Lineup
from annotation.questions.pair import Pair
from annotation.questions.similarity import Similarity

LINEUP, LABEL, PAIR, SIMILARITY = Lineup(), Label(), Pair(), Similarity()

# In the order given: a task that shows both versions teaches what edits look like, so it comes after the others.
TASKS: dict[str, Task] = {task.name: task for task in (LINEUP, LABEL, PAIR, SIMILARITY)}
TASK_BY_CODE = {task.code: task for task in TASKS.values()}
assert len(TASK_BY_CODE) == len(TASKS), "Two tasks share a code."

__all__ = ["LABEL", "LINEUP", "PAIR", "SIMILARITY", "TASKS", "TASK_BY_CODE", "Task"]
