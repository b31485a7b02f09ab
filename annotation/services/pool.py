"""Handing places out and taking them back. Whatever writes here runs in a transaction that has locked the study."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from random import SystemRandom

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.design.script import numbered, step_for
from annotation.models import Place, Progress, State, Step, Study, Volunteer
from annotation.models.items import CHECKS
from annotation.questions import TASK_BY_CODE, Task
from annotation.services.flags import raise_flags
from annotation.services.studies import lock

LOOK_AT = 500  # free places of one task, to choose a list from
ITEM_FACTS = ("kind", "task", "source", "method", "words")

Meeting = tuple[str, int | None]  # what a volunteer may meet only once: a source or, where those may repeat, an item


def has_room(study: Study) -> bool:
    # Ordered so that SQLite reads the index of free places, and not every place that is taken.
    free = _free(study).order_by("returns").values("pk").first()
    return free is not None or _overdue(study, timezone.now()).exists()


def next_list(study: Study, now: datetime) -> list[Place]:
    """A whole hand while there are any; after that, the most even list that the returned places allow."""
    whole = _free(study).filter(returns=0)
    if (hand := whole.order_by("hand").values_list("hand", flat=True).first()) is not None:
        return list(_with_items(whole.filter(hand=hand)).order_by("pk"))
    lapse_overdue(study, now)
    met: set[Meeting] = set()
    return [
        place
        for task in reversed(study.tasks)  # most of what people leave undone is at the end
        for place in _choose(study, task, study.per_volunteer[task.name], met=met, have=[])
    ]


def hold(volunteer: Volunteer, place_ids: Iterable[int]) -> set[int]:
    """Give the volunteer those of these places that are free, and say which of them they now hold."""
    places = Place.objects.filter(pk__in=list(place_ids))
    places.filter(holder=None).update(holder=volunteer)
    return set(places.filter(holder=volunteer).values_list("pk", flat=True))


def release_unanswered(volunteer: Volunteer) -> None:
    answered = volunteer.answers.exclude(place=None).values("place")
    volunteer.places.exclude(pk__in=answered).update(holder=None, returns=F("returns") + 1)


def lapse_overdue(study: Study, now: datetime) -> None:
    for volunteer in _overdue(study, now):
        # Asked again, row by row, because an answer may have arrived since.
        if _overdue(study, now).filter(pk=volunteer.pk).update(progress=Progress.LAPSED):
            release_unanswered(volunteer)
            raise_flags(volunteer)


def sweep() -> None:
    """Keeps the dashboard's counts fresh. A newcomer who needs lapsed places does not wait for this."""
    now = timezone.now()
    active = Volunteer.objects.filter(progress=Progress.ACTIVE).values("study")
    for study in Study.objects.filter(pk__in=active).exclude(state=State.DRAFT):
        if _overdue(study, now).exists():
            with transaction.atomic():
                lapse_overdue(lock(study.pk), now)


def top_up(study: Study, volunteer: Volunteer) -> None:
    """Gives someone who came back their old places where still free, others for the rest, or else a shorter list."""
    steps = list(volunteer.steps.select_related("item"))
    done, ahead = steps[: volunteer.position], steps[volunteer.position :]
    held = hold(volunteer, (step.place_id for step in ahead if step.place_id))
    lost = [step for step in ahead if step.place_id and step.place_id not in held]
    if not lost:
        return
    kept = [step for step in steps if step not in lost]
    met = {_meeting(step) for step in kept if step.item}
    spare = {}
    for code, count in Counter(step.task for step in lost).items():
        have = [step.item.method_id for step in kept if step.task == code and step.place_id and step.item]
        spare[code] = _choose(study, TASK_BY_CODE[code], count, met=met, have=have)
        hold(volunteer, (place.pk for place in spare[code]))
        SystemRandom().shuffle(spare[code])

    rest: list[Step] = []
    for step in ahead:
        if step not in lost:
            rest.append(step)
        elif spare[step.task]:
            rest.append(step_for(study, spare[step.task].pop(), SystemRandom()))
    tasks_left = {step.task for step in rest if step.place_id}
    if volunteer.took_part:
        tasks_left |= {step.task for step in rest if step.item and step.item.kind in CHECKS}
    rest = numbered([step for step in rest if step.task in tasks_left], start=len(done))
    volunteer.steps.filter(position__gte=len(done)).delete()
    save_steps(volunteer, rest)
    volunteer.length = len(done) + len(rest)


def save_steps(volunteer: Volunteer, steps: list[Step]) -> None:
    for step in steps:
        step.volunteer = volunteer
    Step.objects.bulk_create(steps)


def _choose(study: Study, task: Task, count: int, *, met: set[Meeting], have: list[int | None]) -> list[Place]:
    """Up to `count` returned places, each from the method that the list is shortest of. Adds to `met`."""
    free = _with_items(_free(study).filter(returns__gt=0, task=task.code)).order_by("returns", "hand", "pk")[:LOOK_AT]
    candidates = {place: _meeting(step_for(study, place, SystemRandom())) for place in free}
    originals = task.originals_per_row(study.methods.count()) or 1
    tally = Counter(have)
    chosen: list[Place] = []

    def share(place: Place) -> float:
        method = place.item.method_id
        return (tally[method] + 0.5) / (1 if method else originals)

    while len(chosen) < count and (fresh := [place for place, key in candidates.items() if key not in met]):
        chosen.append(min(fresh, key=share))
        met.add(candidates[chosen[-1]])
        tally[chosen[-1].item.method_id] += 1
    return chosen


def _meeting(step: Step) -> Meeting:
    return ("item", step.item_id) if step.source is None else ("source", step.source)


def _free(study: Study) -> QuerySet[Place]:
    return Place.objects.filter(study=study, holder=None)


def _with_items(places: QuerySet[Place]) -> QuerySet[Place]:
    return places.select_related("item").only("task", *(f"item__{name}" for name in ITEM_FACTS))


def _overdue(study: Study, now: datetime) -> QuerySet[Volunteer]:
    return study.volunteers.filter(progress=Progress.ACTIVE, seen_at__lt=now - timedelta(minutes=study.lease_minutes))
