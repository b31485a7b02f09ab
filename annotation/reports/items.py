"""What people said about single items, and the items that stand out."""

from typing import Any, NamedTuple

from django.db.models import Avg, Count, F, OrderBy, Q, QuerySet

from annotation.models import Item, Method, Study
from annotation.questions import TASKS
from annotation.questions.similarity import SIMILAR
from annotation.reports.studies import counted


class Ranking(NamedTuple):
    title: str
    explanation: str
    order: list[str]  # tasks, with "-" for the highest mean first; the study must have asked the first


RANKINGS = {
    "convincing": Ranking(
        "Most convincing",
        "Rated most similar and, among equals, least often detected.",
        ["-similarity", "lineup", "pair"],
    ),
    "detected": Ranking("Most detected", "Most often called modified in a line-up.", ["-lineup", "-pair"]),
    "picked": Ranking("Most picked out", "Most often picked from a pair.", ["-pair"]),
    "unnoticed": Ranking("Least detected", "Least often called modified in a line-up.", ["lineup", "-similarity"]),
    "dissimilar": Ranking("Least similar", "Rated furthest from their originals.", ["similarity"]),
    "relabelled": Ranking("Label lost", "Least often given their true label.", ["label"]),
}
TALLIES = [f"{task}_{figure}" for task in TASKS for figure in ("answers", "mean")]
# Of items with tallies: most raters gave a 4 or 5 and, if anyone labelled it, most labelled it rightly.
VALIDATED = Q(similarity_answers__lt=F("similar_answers") * 2) & (Q(label_answers=0) | Q(label_mean__gt=0.5))


def rankings_for(study: Study) -> dict[str, Ranking]:
    return {key: ranking for key, ranking in RANKINGS.items() if study.per_volunteer.get(ranking.order[0].lstrip("-"))}


def ranked(study: Study, ranking: Ranking, method: Method | None = None) -> QuerySet[Any, int]:
    """The ids of the variants. Among equal means, the one with more answers comes first."""
    tasks = [key.lstrip("-") for key in ranking.order]
    answers = counted(study).filter(method=method) if method else counted(study).exclude(method=None)
    order = [OrderBy(F(f"{key.lstrip('-')}_mean"), descending=key[0] == "-", nulls_last=True) for key in ranking.order]
    return (
        answers.filter(task__in=[TASKS[task].code for task in tasks])
        .values("item")
        .annotate(**_tallies("", Q()))
        .filter(**{f"{tasks[0]}_answers__gt": 0})
        .order_by(*order, f"-{tasks[0]}_answers", "item")
        .values_list("item", flat=True)
    )


def with_tallies(items: QuerySet[Item]) -> QuerySet[Any]:
    """Adds `TALLIES`, and `similar_answers` for the ratings at 4 or 5. Excluded volunteers do not count."""
    counts = Q(answers__volunteer__excluded=False)
    similar = counts & Q(answers__task=TASKS["similarity"].code, answers__value__in=SIMILAR)
    return items.annotate(**_tallies("answers__", counts), similar_answers=Count("answers", filter=similar))


def _tallies(path: str, counts: Q) -> dict[str, Any]:
    tallies: dict[str, Any] = {}
    for name, task in TASKS.items():
        of_task = counts & Q(**{f"{path}task": task.code})
        tallies[f"{name}_answers"] = Count(f"{path}value", filter=of_task)
        tallies[f"{name}_mean"] = Avg(f"{path}value", filter=of_task)
    return tallies
