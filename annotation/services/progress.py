"""How far studies have got."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from annotation.design.shares import Share, share_of
from annotation.models import Ending, Entry, Progress, State, Study, Volunteer
from annotation.questions.tasks import Task
from annotation.services import pool
from annotation.services.counts import (
    AnswerCounts,
    VolunteerCounts,
    account_for,
    count_answers,
    count_places,
    count_volunteers,
)
from annotation.services.studies import lock


@dataclass(frozen=True)
class Tally:
    answers: AnswerCounts
    people: VolunteerCounts
    extra_panel_places: int

    @property
    def complete(self) -> bool:
        return 0 < self.answers.wanted == self.answers.given

    @property
    def account(self) -> str:
        return account_for(self.answers, self.people)


def tally(study: Study) -> Tally:
    return Tally(count_answers(study), count_volunteers(study), _extra_panel_places(study))


def shares_dealt(study: Study) -> dict[Task, Share]:
    """Where texts ran short, lists are shorter and variants have more answers than was asked for."""
    return _shares_dealt(study, study.token, study.launched_at)


@lru_cache(maxsize=256)
def _shares_dealt(study: Study, token: str, launched_at: datetime) -> dict[Task, Share]:
    """Kept, since it reads every place for a page that refreshes itself. A restored backup may reuse an id."""
    by_variant = study.places.filter(item__method__isnull=False).values("task", "item").annotate(quota=Count("pk"))
    quotas = list(by_variant.values_list("task", "quota").distinct())
    return {
        task: share_of(places, study.planned_volunteers, (quota for code, quota in quotas if code == task.code))
        for task, places in count_places(study)
    }


def filled_places(study: Study) -> int:
    return study.answers.filter(place__isnull=False).count()


def sweep() -> None:
    """Keeps the dashboard's counts fresh. A newcomer who needs lapsed places does not wait for this."""
    now = timezone.now()
    active = Volunteer.objects.filter(progress=Progress.ACTIVE).values("study")
    for study in Study.objects.filter(pk__in=active, simulation__isnull=True):  # a simulation has its own clock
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
