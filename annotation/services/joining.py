"""Letting a volunteer in, once, and letting them out for good."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from random import Random, SystemRandom

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.design.script import script
from annotation.models import Invitation, Kind, PanelId, Progress, State, Study, Volunteer
from annotation.services import pool
from annotation.services.exits import Ending, outcome_of
from annotation.services.studies import lock


class NoRoom(Exception):
    """The study is full, or not open."""


@dataclass(frozen=True)
class Arrival:
    """Someone at the door. The same arrival always becomes the same volunteer, so a double click takes one list."""

    study: Study
    ticket: str  # a secret: the consent form's own, or the invitation's token
    panel_id: str = ""

    @property
    def token(self) -> str:
        return hashlib.sha256(f"{self.study.token} {self.ticket} {self.panel_id}".encode()).hexdigest()[:32]

    def volunteer(self) -> Volunteer | None:
        if self.panel_id:
            return Volunteer.objects.filter(panel_id__study=self.study, panel_id__value=self.panel_id).first()
        return Volunteer.objects.filter(token=self.token).first()


def join(arrival: Arrival, *, now: datetime | None = None, random: Random | None = None) -> Volunteer:
    """Record consent, and reserve the volunteer's whole list."""
    now = now or timezone.now()
    with transaction.atomic():
        study = lock(arrival.study.pk)
        if returning := arrival.volunteer():
            return returning
        if places := pool.next_list(study, now) if study.state == State.OPEN else []:
            extras = study.items.filter(kind__gt=Kind.DATA).order_by("source").only("study", *pool.ITEM_FACTS)
            steps = script(study, places, list(extras), random or SystemRandom())
            volunteer = Volunteer(study=study, token=arrival.token, length=len(steps), consented_at=now, seen_at=now)
            volunteer.number = (study.volunteers.aggregate(last=Max("number"))["last"] or 0) + 1
            volunteer.save()
            pool.hold(volunteer, (place.pk for place in places))
            pool.save_steps(volunteer, steps)
            if arrival.panel_id:
                PanelId.objects.create(study=study, volunteer=volunteer, value=arrival.panel_id)
            Invitation.objects.filter(study=study, token=arrival.ticket).update(used=True)
            return volunteer
    raise NoRoom


@transaction.atomic
def withdraw(volunteer: Volunteer) -> None:
    """Erase their answers and all that was derived from them. The bare record stays, so that they cannot join twice."""
    lock(volunteer.study_id)
    volunteer.refresh_from_db()
    Volunteer.objects.filter(pk=volunteer.pk).update(
        withdrew_after_completing=outcome_of(volunteer) == Ending.COMPLETED,
        progress=Progress.WITHDRAWN,
        seen_at=timezone.now(),
        position=0,
        length=0,
        excluded=False,
        failed_instructed=0,
        failed_identical=0,
        speeding=False,
        straight_lining=False,
    )
    for rows in (volunteer.answers, volunteer.steps, volunteer.exclusions):
        rows.all().delete()
    pool.release_unanswered(volunteer)
    volunteer.refresh_from_db()
