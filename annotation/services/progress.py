"""How far studies have got."""

from dataclasses import dataclass

from django.db.models import Count, Q

from annotation.models import Progress, Study
from annotation.models.volunteers import FLAGGED


@dataclass
class Tally:
    filled: int  # places with an answer
    wanted: int
    answering: int
    finished: int
    left: int
    withdrawn: int
    excluded: int
    flagged: int

    @property
    def complete(self) -> bool:
        return 0 < self.wanted == self.filled


def tally(study: Study) -> Tally:
    people = study.volunteers.aggregate(
        answering=Count("pk", filter=Q(progress=Progress.ACTIVE)),
        finished=Count("pk", filter=Q(progress=Progress.FINISHED)),
        left=Count("pk", filter=Q(progress=Progress.LAPSED)),
        withdrawn=Count("pk", filter=Q(progress=Progress.WITHDRAWN)),
        left_out=Count("pk", filter=Q(excluded=True)),
        flagged=Count("pk", filter=FLAGGED),
    )
    return Tally(filled=filled_places(study), wanted=study.planned_answers, excluded=people.pop("left_out"), **people)


def filled_places(study: Study) -> int:
    return study.answers.filter(place__isnull=False).count()
