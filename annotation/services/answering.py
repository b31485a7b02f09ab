"""Marking an answer and moving its volunteer on, exactly once."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Answer, Item, Kind, Page, Progress, Step, Study, Volunteer
from annotation.models.items import CHECKS
from annotation.questions import TASK_BY_CODE
from annotation.questions.base import Shown
from annotation.services import pool
from annotation.services.exclusions import exclude
from annotation.services.exits import earned
from annotation.services.flags import raise_flags
from annotation.services.lookups import TAKING_ANSWERS
from annotation.services.studies import lock
from attacks.errors import InputError

LONGEST_ACTIVE_MS = 10 * 60 * 1000  # beyond this, the page was left open


def take_step(
    volunteer: Volunteer, step: Step, *, choice: int | None, active_ms: int | None = None, now: datetime | None = None
) -> bool:
    """Store the answer, if the step asks for one, and move on. False, with nothing changed, unless they are on it."""
    if step.volunteer_id != volunteer.pk:
        raise InputError(_("That answer belongs to someone else."))
    if volunteer.study.state not in TAKING_ANSWERS:
        return False
    now = now or timezone.now()
    answer = _marked(volunteer, step, choice, active_ms, now) if step.page == Page.QUESTION else None
    if step.position + 1 < volunteer.length and not _fails_a_check(answer):
        # The usual case touches no place, so volunteers need not queue for the study's lock. Whatever takes their
        # places or ends the study changes their row, so it cannot pass this unseen.
        with transaction.atomic():
            if Volunteer.objects.filter(
                pk=volunteer.pk, position=step.position, progress=Progress.ACTIVE, lacks_places=False
            ).update(position=step.position + 1, seen_at=now):
                if answer:
                    answer.save()
                volunteer.position, volunteer.seen_at = step.position + 1, now
                return True
    return _take_step_under_lock(volunteer, step, answer, now)


@transaction.atomic
def _take_step_under_lock(volunteer: Volunteer, step: Step, answer: Answer | None, now: datetime) -> bool:
    study = lock(volunteer.study_id)
    volunteer.refresh_from_db(from_queryset=Volunteer.objects.select_for_update(no_key=True))
    volunteer.study = study
    if volunteer.position != step.position or volunteer.progress == Progress.WITHDRAWN:
        return False
    if study.state not in TAKING_ANSWERS:
        return False
    if answer:
        if answer.place_id and (volunteer.excluded or not pool.hold(volunteer, [answer.place_id])):
            answer.place_id, answer.surplus = None, not volunteer.excluded
        answer.save()
        if _fails_a_check(answer):
            _count_failure(study, volunteer, answer)
    volunteer.position, volunteer.seen_at = step.position + 1, now
    if (volunteer.progress == Progress.LAPSED or volunteer.lacks_places) and not volunteer.excluded:
        pool.top_up(study, volunteer, now)
    if volunteer.position < volunteer.length:
        volunteer.progress = Progress.ACTIVE
    else:
        volunteer.progress = Progress.FINISHED if volunteer.took_part else Progress.NO_ROOM
        volunteer.outcome = earned(study, volunteer)
    volunteer.save()
    if volunteer.progress == Progress.FINISHED:
        raise_flags(volunteer)
    return True


def _marked(volunteer: Volunteer, step: Step, choice: int | None, active_ms: int | None, now: datetime) -> Answer:
    task, item = TASK_BY_CODE[step.task], step.item
    assert item is not None
    if choice is None or not 1 <= choice <= len(volunteer.study.options(task)):
        raise InputError(_("Please choose one of the answers."))
    if item.kind == Kind.DATA:
        value = task.score(choice, shown(volunteer.study, step, item))
    else:
        value = int(choice in item.accepted)
    # The browser knows when the page was out of view, but cannot claim more time than has passed.
    elapsed_ms = round((now - volunteer.seen_at).total_seconds() * 1000)
    return Answer(
        study_id=volunteer.study_id,
        volunteer_id=volunteer.pk,
        position=step.position,
        item_id=item.pk,
        kind=item.kind,
        source=item.source,
        method_id=item.method_id,
        shared=item.shared,
        task=step.task,
        choice=choice,
        value=value,
        place_id=step.place_id,
        active_ms=max(0, min(elapsed_ms, LONGEST_ACTIVE_MS, elapsed_ms if active_ms is None else active_ms)),
        answered_at=now,
    )


def shown(study: Study, step: Step, item: Item) -> Shown:
    true_class = study.labels.index(item.label) + 1 if item.label in study.labels else None
    return Shown(variant_first=step.variant_first, true_class=true_class)


def _fails_a_check(answer: Answer | None) -> bool:
    return answer is not None and answer.kind in CHECKS and not answer.value


def _count_failure(study: Study, volunteer: Volunteer, answer: Answer) -> None:
    if answer.kind == Kind.INSTRUCTED:
        volunteer.failed_instructed += 1
    else:
        volunteer.failed_identical += 1
    if (failed := volunteer.failed_checks) > study.failures_allowed:
        exclude(volunteer, reason=f"Failed {failed} of {study.instructed_checks + study.identical_pairs} checks")
