"""Sending made-up volunteers, with known true effects, through a copy of a study."""

import time
from datetime import datetime, timedelta
from itertools import count
from random import Random

from django.db import transaction
from django.utils import timezone

from annotation.design.plan import plan_study
from annotation.design.script import expected_seconds
from annotation.design.simulated_raters import Effects, SimulatedRaters, true_effects
from annotation.models import Entry, Kind, Page, State, Step, Study, Volunteer
from annotation.models.items import CHECKS
from annotation.models.studies import new_token
from annotation.questions.base import QuestionSpec
from annotation.services import pool, studies
from annotation.services.answering import asked_on, checked_question, shown, take_step
from annotation.services.joining import Arrival, NoRoom, join
from annotation.services.launching import launch
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Job
from attacks.progress import ReportProgress

DROP_OUT = 0.1
CARELESS = 0.05
MINUTES_BETWEEN_ARRIVALS = 4
ARRIVALS_WITHOUT_PAUSE = 30


def simulate(
    study: Study, *, effects: dict[str, list[float]] | None = None, seed: int = 0, report: ReportProgress | None = None
) -> Study:
    """Returns the copy, filled and closed. `effects` maps a task to each method's true value, in the runs' order."""
    copy = _simulated_copy(study, effects or {}, seed)
    _fill(copy, report or (lambda done, total: None))
    return copy


@transaction.atomic
def simulate_later(study: Study, *, effects: dict[str, list[float]] | None = None, seed: int = 0) -> Job:
    copy = _simulated_copy(study, effects or {}, seed)
    return queue.enqueue(kind="simulate", title=f"Simulating {study}", arguments={"study": copy.pk})


def fill_copy(lease: Lease) -> None:
    copy = Study.objects.filter(pk=lease.job.arguments["study"]).first()
    if copy is None:
        raise InputError("The simulated copy was deleted.")
    _fill(copy, lease.report)
    lease.finish({"study": copy.pk})


def _simulated_copy(study: Study, effects: dict[str, list[float]], seed: int) -> Study:
    if study.has_lost_runs:
        raise InputError("A simulation copies the study from its runs, and one of those has been deleted.")
    alone = Study.objects.get(pk=study.pk)
    vars(alone).update(alone.as_drafted, series=None)  # as its copy will be
    plan = plan_study(alone)
    truth = true_effects(list(plan.layout.quotas), [method.name for method in plan.methods], effects)
    with transaction.atomic():
        copy = studies.copy_study(study, name=f"{study.name[:180]} (simulated)")
        copy.entry, copy.simulation = Entry.LINK, {"effects": truth, "seed": seed}
        copy.save()
    return copy


def _fill(study: Study, report: ReportProgress) -> None:
    assert study.simulation is not None
    if not study.launched and launch(study, wait=True):
        raise InputError("The simulated copy could not be launched.")
    effects: Effects = study.simulation["effects"]
    raters = SimulatedRaters(effects, seed=study.simulation["seed"])
    random = Random(study.simulation["seed"])
    gap = timedelta(minutes=MINUTES_BETWEEN_ARRIVALS)
    lease = timedelta(minutes=study.lease_minutes, seconds=4 * study.planned_seconds)
    now = timezone.now() - 2 * study.planned_volunteers * gap - 6 * lease
    for arrived in count(study.volunteers.count()):
        report(min(arrived, study.planned_volunteers), study.planned_volunteers)
        now += gap * random.expovariate(1)
        started = time.monotonic()
        try:
            with transaction.atomic():
                volunteer = join(Arrival(study, new_token()), now=now, random=random)
                _take_part(volunteer, raters, random, now)
            if arrived >= ARRIVALS_WITHOUT_PAUSE:
                time.sleep(time.monotonic() - started)  # real volunteers need SQLite's write lock too
        except NoRoom:
            with transaction.atomic():
                if studies.lock(study.pk).state != State.OPEN:
                    break
                now += lease
                pool.lapse(pool.overdue(study, max(now, timezone.now() + lease)))
            if not pool.next_list(study, now):
                break
    studies.close(study)


def _take_part(volunteer: Volunteer, raters: SimulatedRaters, random: Random, now: datetime) -> None:
    steps = list(volunteer.steps.select_related("item__method"))
    if random.random() < DROP_OUT and not volunteer.study.annotators:
        steps = steps[: random.randrange(len(steps))]
    # Only where a check is sure to catch them, or the true effects would no longer be the true ones.
    checks = sum(step.item.kind in CHECKS for step in steps if step.item)
    careless = random.random() < CARELESS and checks > volunteer.study.failures_allowed
    pace = random.lognormvariate(0, 0.25) / (8 if careless else 1)
    for step in steps:
        seconds = expected_seconds(volunteer.study, step)
        now += timedelta(seconds=seconds * pace * random.lognormvariate(0, 0.3))
        questions = asked_on(volunteer.study, step) if step.page == Page.QUESTION else ()
        given = [_given(volunteer, step, question, raters, random, careless) for question in questions]
        take_step(volunteer, step, given=given, now=now)


def _given(
    volunteer: Volunteer, step: Step, question: QuestionSpec, raters: SimulatedRaters, random: Random, careless: bool
) -> list[str]:
    item, facts = step.item, shown(volunteer.study, step)
    if item and item.kind == Kind.DATA and question.measures and not careless:
        draw = raters.draw(question, rater=volunteer.number, source=item.source, method=item.method_name)
        return question.simulate(draw, facts, random)
    task = volunteer.study.questionnaire.pages[step.task]
    if item and item.kind != Kind.DATA and question == checked_question(task, item):
        return [random.choice([sent for n, sent in enumerate(question.choices, 1) if (n in item.accepted) != careless])]
    return question.simulate(lambda trials: random.randint(0, trials), facts, random)
