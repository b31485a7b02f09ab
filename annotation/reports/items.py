"""What people said about single items, and the items that stand out."""

from typing import Any

from django.db.models import Avg, Count, F, OrderBy, Q, QuerySet

from annotation.models import Item, Method, Study
from annotation.models.answers import counting
from annotation.questions import LABEL_TASK, MEANING_TASK, TASKS
from annotation.questions.base import Ranking

TALLIES = {f"{task}_{figure}": kind for task in TASKS for figure, kind in [("answers", int), ("mean", float | None)]}
# Of items with tallies: most raters found the meaning kept and, if anyone labelled it, most labelled it rightly.
VALIDATED = Q(**{f"{MEANING_TASK.name}_answers__lt": F("agreeing_answers") * 2}) & (
    Q(**{f"{LABEL_TASK.name}_answers": 0}) | Q(**{f"{LABEL_TASK.name}_mean__gt": 0.5})
)


def rankings_for(study: Study) -> dict[str, Ranking]:
    return {ranking.key: ranking for ranking in sorted(ranking for task in study.tasks for ranking in task.rankings)}


def ranked(study: Study, ranking: Ranking, method: Method | None = None) -> QuerySet[Any, int]:
    """The ids of the variants. Among equal means, the one with more answers comes first."""
    task = next(task for task in study.tasks if ranking in task.rankings)
    descending = {task: ranking.highest_first}
    if ranking.ties:
        role, highest_first = ranking.ties
        descending |= {other: highest_first for other in TASKS.values() if other.role is role and other is not task}
    order = [OrderBy(F(f"{by.name}_mean"), descending=down, nulls_last=True) for by, down in descending.items()]
    answers = study.answers.filter(counting(), task__in=[by.code for by in descending])
    return (
        (answers.filter(method=method) if method else answers.exclude(method=None))
        .values("item")
        .annotate(**_tallies("", Q()))
        .filter(**{f"{task.name}_answers__gt": 0})
        .order_by(*order, f"-{task.name}_answers", "item")
        .values_list("item", flat=True)
    )


def with_tallies(items: QuerySet[Item]) -> QuerySet[Any]:
    """Adds `TALLIES` of the answers that count, and `agreeing_answers` for those that find the meaning kept."""
    counts = counting("answers__")
    agreeing = counts & Q(answers__task=MEANING_TASK.code, answers__value__in=MEANING_TASK.scale.agreeing_points)
    return items.annotate(**_tallies("answers__", counts), agreeing_answers=Count("answers", filter=agreeing))


def _tallies(path: str, counts: Q) -> dict[str, Any]:
    tallies: dict[str, Any] = {}
    for name, task in TASKS.items():
        of_task = counts & Q(**{f"{path}task": task.code})
        tallies[f"{name}_answers"] = Count(f"{path}value", filter=of_task)
        tallies[f"{name}_mean"] = Avg(f"{path}value", filter=of_task)
    return tallies
