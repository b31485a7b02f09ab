"""Leaving a volunteer's answers out of the analysis, and taking them back in. Nothing is erased."""

from collections.abc import Collection

from django.db import transaction

from annotation.models import Exclusion, Kind, Progress, Study, Volunteer
from annotation.models.volunteers import LONGEST_REASON
from annotation.services import pool
from annotation.services.studies import lock
from attacks.errors import InputError

MOST_AT_ONCE = 200  # volunteers wait for the lock meanwhile


@transaction.atomic
def exclude(volunteer: Volunteer, *, reason: str, by: str = "") -> None:
    """Leaves their answers out and offers their places again. They are not told, and may carry on."""
    if _change(volunteer, excluded=True, reason=reason, by=by):
        volunteer.lacks_places = True
        volunteer.save(update_fields=["lacks_places"])
        volunteer.answers.update(place=None)
        pool.release_unanswered(volunteer)


@transaction.atomic
def exclude_many(study: Study, volunteers: Collection[int], *, reason: str, by: str) -> list[Volunteer]:
    """Excludes all the volunteers with these ids, or none. Those who have withdrawn are passed over."""
    if not 1 <= len(volunteers) <= MOST_AT_ONCE:
        raise InputError(f"Choose from 1 to {MOST_AT_ONCE} volunteers.", "volunteers")
    lock(study.pk)
    found = study.volunteers.in_bulk(volunteers)
    if strangers := set(volunteers) - found.keys():
        raise InputError(f"This study has no volunteer with the id {min(strangers)}.", "volunteers")
    chosen = [volunteer for volunteer in found.values() if volunteer.progress != Progress.WITHDRAWN]
    for volunteer in chosen:
        exclude(volunteer, reason=reason, by=by)
    return chosen


@transaction.atomic
def reinstate(volunteer: Volunteer, *, reason: str, by: str = "") -> None:
    """An answer whose place has gone to someone else meanwhile is kept as surplus."""
    if not _change(volunteer, excluded=False, reason=reason, by=by):
        return
    answers = list(volunteer.answers.filter(kind=Kind.DATA).order_by("pk"))
    places = dict(volunteer.steps.values_list("position", "place"))
    held = pool.hold(volunteer, (places[answer.position] for answer in answers))
    filled: set[int | None] = set()  # by the first answer of each page
    for answer in answers:
        answer.surplus = places[answer.position] not in held
        answer.place_id = None if answer.surplus or places[answer.position] in filled else places[answer.position]
        filled.add(answer.place_id)
    volunteer.answers.bulk_update(answers, ["place", "surplus"])
    volunteer.refresh_from_db()


def _change(volunteer: Volunteer, *, excluded: bool, reason: str, by: str) -> bool:
    entry = Exclusion(volunteer=volunteer, excluded=excluded, reason=reason.strip(), by=by)
    if not 0 < len(entry.reason) <= LONGEST_REASON or "\0" in reason:
        raise InputError(f"Give a reason for the log, in up to {LONGEST_REASON} characters.", "reason")
    lock(volunteer.study_id)
    rows = Volunteer.objects.filter(pk=volunteer.pk)
    if rows.filter(progress=Progress.WITHDRAWN).exists():
        raise InputError(f"{volunteer} has withdrawn, and has no answers.")
    volunteer.excluded = excluded
    changed = rows.exclude(excluded=excluded).update(excluded=excluded)
    if changed:
        entry.save()
    return bool(changed)
