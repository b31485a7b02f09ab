"""How far studies have got."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast
from django.utils import timezone

from annotation.models import Ending, Entry, Kind, Progress, State, Study, Volunteer
from annotation.models.volunteers import FLAGGED
from annotation.questions.tasks import Task
from annotation.services import pool
from annotation.services.studies import lock


@dataclass
class Tally:
    filled: int  # places with an answer
    wanted: int
    answering: int
    finished: int
    left: int
    cut_short: int
    withdrawn: int
    excluded: int
    flagged: int
    extra_panel_places: int

    @property
    def complete(self) -> bool:
        return 0 < self.wanted == self.filled


def tally(study: Study) -> Tally:
    people = study.volunteers.aggregate(
        answering=Count("pk", filter=Q(progress=Progress.ACTIVE)),
        finished=Count("pk", filter=Q(progress=Progress.FINISHED)),
        left=Count("pk", filter=Q(progress=Progress.LAPSED)),
        cut_short=Count("pk", filter=Q(progress=Progress.CUT_SHORT)),
        withdrawn=Count("pk", filter=Q(progress=Progress.WITHDRAWN)),
        left_out=Count("pk", filter=Q(excluded=True)),
        flagged=Count("pk", filter=FLAGGED),
    )
    people |= {"excluded": people.pop("left_out"), "extra_panel_places": _extra_panel_places(study)}
    return Tally(filled=filled_places(study), wanted=study.planned_answers, **people)


def texts_given(study: Study) -> list[tuple[Task, float]]:
    """For each task, how many texts a list holds on average. That is fewer than were asked for if texts ran short."""
    places = dict(study.places.values_list("task").annotate(Count("pk")).order_by())
    return [(task, places.get(task.code, 0) / study.planned_volunteers) for task in study.tasks]


def filled_places(study: Study) -> int:
    return study.answers.filter(place__isnull=False).count()


def with_work_done(volunteers: QuerySet[Volunteer]) -> QuerySet[Any]:
    """Adds `answers_given`, apart from checks and practice, and `active_minutes`."""
    return volunteers.order_by("pk").annotate(
        answers_given=Count("answers", filter=Q(answers__kind=Kind.DATA)),
        active_minutes=Cast(Sum("answers__active_ms", default=0), FloatField()) / 60_000,
    )


def sweep() -> None:
    """Keeps the dashboard's counts fresh. A newcomer who needs lapsed places does not wait for this."""
    now = timezone.now()
    active = Volunteer.objects.filter(progress=Progress.ACTIVE).values("study")
    for study in Study.objects.filter(pk__in=active):
        if pool.overdue(study, now).exists():
            with transaction.atomic():
                pool.lapse(pool.overdue(lock(study.pk), now))


def _extra_panel_places(study: Study) -> int:
    """How many places to open beyond the plan's, since a panel counts all who completed, whether or not we do."""
    if study.entry != Entry.PANEL or study.state == State.CLOSED:
        return 0
    lists = pool.unfinished_hands(study).count()
    completed = study.volunteers.filter(outcome=Ending.COMPLETED).count()
    return max(0, completed + lists - study.planned_volunteers) if lists else 0


def answers_wanted(study: Study) -> int:
    """The answers that a full study's results would count. A place on a shared page gives several."""
    if all(len(task.questions) == 1 and task.questions[0].measures for task in study.tasks):
        return study.planned_answers
    places = dict(study.places.values_list("task").annotate(Count("pk")).order_by())
    return sum(places.get(task.code, 0) for task in study.tasks for question in task.questions if question.measures)
