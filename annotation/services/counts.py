"""The one count of a study's answers and volunteers, which every page, the API and the payment list give."""

from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Case, Count, Exists, FloatField, OuterRef, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Cast
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from annotation.models import Answer, Kind, Progress, Study, Volunteer
from annotation.models.answers import counting
from annotation.models.volunteers import FLAGGED
from annotation.questions.tasks import Task

HAS_ANSWERED = Q(Exists(Answer.objects.filter(volunteer=OuterRef("pk"), kind=Kind.DATA)))


class Standing(models.TextChoices):
    """What a volunteer is to the results, however far they got. Each has exactly one."""

    COUNTED = "counted", "Counted in the results"
    EXCLUDED = "excluded", "Excluded from the results"
    ERASED = "erased", "Not in the results"
    UNANSWERED = "unanswered", "No answers to count"


STANDING = Case(
    When(progress=Progress.WITHDRAWN, then=Value(Standing.ERASED)),
    When(excluded=True, then=Value(Standing.EXCLUDED)),
    When(HAS_ANSWERED, then=Value(Standing.COUNTED)),
    default=Value(Standing.UNANSWERED),
)


@dataclass(frozen=True)
class AnswerCounts:
    """An answer is to one question, so a page with three gives three. Each is in exactly one of the last four."""

    wanted: int
    given: int  # of those wanted
    surplus: int
    excluded: int
    other: int  # to checks, practice and surveys

    @property
    def counted(self) -> int:
        return self.given + self.surplus

    @property
    def stored(self) -> int:
        return self.counted + self.excluded + self.other


@dataclass(frozen=True)
class VolunteerCounts:
    """All who joined are counted once by their progress, and once by their standing."""

    joined: int

    answering: int
    finished: int
    left: int
    cut_short: int
    too_late: int
    withdrawn: int  # which is also a standing

    counted: int
    excluded: int
    unanswered: int

    excluded_unanswered: int
    flagged: int


_VOLUNTEERS_WHO = {
    "joined": Q(),
    "answering": Q(progress=Progress.ACTIVE),
    "finished": Q(progress=Progress.FINISHED),
    "left": Q(progress=Progress.LAPSED),
    "cut_short": Q(progress=Progress.CUT_SHORT),
    "too_late": Q(progress=Progress.NO_ROOM),
    "withdrawn": Q(standing=Standing.ERASED),
    "counted": Q(standing=Standing.COUNTED),
    "excluded": Q(standing=Standing.EXCLUDED),
    "unanswered": Q(standing=Standing.UNANSWERED),
    "excluded_unanswered": Q(standing=Standing.EXCLUDED) & ~HAS_ANSWERED,
    "flagged": FLAGGED,
}
_ANSWERS_THAT_ARE = {
    "given": counting() & Q(surplus=False),
    "surplus": counting() & Q(surplus=True),
    "excluded": Q(kind=Kind.DATA, volunteer__excluded=True),
    "other": ~Q(kind=Kind.DATA),
}


def count_answers(study: Study) -> AnswerCounts:
    return AnswerCounts(wanted=answers_wanted(study), **_count(study.answers.all(), _ANSWERS_THAT_ARE))


def count_volunteers(study: Study) -> VolunteerCounts:
    return VolunteerCounts(**_count(study.volunteers.alias(standing=STANDING), _VOLUNTEERS_WHO))


def volunteers_who(group: str, study: Study) -> QuerySet[Volunteer]:
    """Those behind one of the figures of `VolunteerCounts`."""
    return study.volunteers.alias(standing=STANDING).filter(_VOLUNTEERS_WHO[group])


def answers_wanted(study: Study) -> int:
    if all(len(task.questions) == 1 for task in study.tasks):
        return study.planned_answers
    return sum(count * len(task.questions) for task, count in count_places(study))


def count_places(study: Study) -> list[tuple[Task, int]]:
    places = dict(study.places.values_list("task").annotate(Count("pk")).order_by())
    return [(task, places.get(task.code, 0)) for task in study.tasks]


def with_work_done(volunteers: QuerySet[Volunteer]) -> QuerySet[Any]:
    """Adds `standing`, `active_minutes` and `answers_given`, which leaves out checks, practice and surveys."""
    return volunteers.order_by("pk").annotate(
        standing=STANDING,
        answers_given=Count("answers", filter=Q(answers__kind=Kind.DATA)),
        active_minutes=Cast(Sum("answers__active_ms", default=0), FloatField()) / 60_000,
    )


def account_for(answers: AnswerCounts, people: VolunteerCounts) -> str:
    """Says where every answer and every volunteer has gone, so that no two pages seem to disagree."""
    if not people.joined:
        return ""
    planned = f", of {answers.wanted:,} planned"
    if answers.surplus:
        planned = (
            f": {answers.given:,} of the {answers.wanted:,} planned, and {answers.surplus:,} surplus, given after "
            "their places had gone to others"
        )
    before_any = f" ({people.excluded_unanswered:,} before any answer)" if people.excluded_unanswered else ""
    absent = {
        f"{people.excluded:,} who {pluralize(people.excluded, 'was,were')} excluded{before_any}": people.excluded,
        f"{people.withdrawn:,} who withdrew": people.withdrawn,
        f"{people.unanswered:,} with no answer about a text": people.unanswered,
    }
    unused = {
        f"{answers.excluded:,} from excluded volunteers": answers.excluded,
        f"{answers.other:,} given to checks, practice or surveys": answers.other,
    }
    return (
        f"The results count {_some(answers.counted, 'answer')} from {_some(people.counted, 'volunteer')}{planned}."
        + _left_out(f"{_some(people.joined, 'volunteer')} who joined", absent)
        + _left_out(f"{_some(answers.stored, 'answer')} stored", unused)
    )


def _left_out(whole: str, parts: dict[str, int]) -> str:
    present = [words for words, count in parts.items() if count]
    return f" Of the {whole}, the results leave out {get_text_list(present, 'and')}." if present else ""


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"


def _count(rows: QuerySet[Any], groups: dict[str, Q]) -> dict[str, int]:
    """In one query, so that the groups add up while answers arrive. Some are named like a column, hence the prefix."""
    found = rows.aggregate(**{f"n_{name}": Count("pk", filter=rule) for name, rule in groups.items()})
    return {name: found[f"n_{name}"] for name in groups}
