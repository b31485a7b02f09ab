"""A study's life, apart from its launch: drafting, editing, copying, pausing and closing."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.design.study_templates import TEMPLATES
from annotation.design.successes import check_runs
from annotation.models import Entry, Invitation, Progress, Question, State, Study
from annotation.models.studies import new_token
from annotation.models.wording import StudyLanguage, renewed, suited
from annotation.questions.definitions import definition_of
from annotation.services import pool
from annotation.services.exits import earned
from attacks.errors import InputError, WrongState
from attacks.models import Run
from attacks.services.naming import one_named

MOST_INVITATIONS_AT_ONCE = 5000
STILL_PRESENT = timedelta(minutes=5)  # whoever moved on a step this recently is cut short by closing


def lock(study_id: int) -> Study:
    """Locks and reloads a study within a transaction. Whatever moves its places or changes its state queues here."""
    return Study.with_deleted.select_for_update(no_key=True).get(pk=study_id)


def lock_series(study: Study) -> None:
    """Locks all its waves, always in one order, so that none is launched into a series that is closing."""
    list(Study.with_deleted.select_for_update(no_key=True).filter(study.in_its_series).order_by("pk").values("pk"))


def draft(template: str = "recommended", **settings: Any) -> Study:
    """A study that is neither checked nor saved."""
    if template not in TEMPLATES:
        raise InputError(f"The templates are {', '.join(TEMPLATES)}.", "template")
    study = Study()
    _apply(study, TEMPLATES[template].beside(settings))
    _apply(study, settings)
    return study


@transaction.atomic
def create_study(*, name: str, runs: Iterable[Run], template: str = "recommended", **settings: Any) -> Study:
    """`settings` are any of `Study.SETTINGS`. Whether the design can be filled is for `plan_study` to say."""
    runs = list(runs)
    check_runs(runs)
    study = draft(template, name=name, **settings)
    _save(study)
    study.runs.set(runs)
    return study


@transaction.atomic
def update_study(study: Study, *, runs: Iterable[Run] | None = None, **settings: Any) -> Study:
    """Returns the study as changed."""
    study = lock(study.pk)
    before = {name: deepcopy(getattr(study, name)) for name in Study.SETTINGS}
    _apply(study, settings)
    frozen = [name for name in before if name not in Study.ALWAYS_EDITABLE and getattr(study, name) != before[name]]
    if runs is not None:
        study.deleted_runs = []  # the researcher has chosen anew
    if runs is not None and set(chosen := list(runs)) != set(study.runs.all()):
        check_runs(chosen)
        study.runs.set(chosen)
        frozen.append("runs")
    if frozen and study.frozen:
        raise WrongState("The design and wording froze at launch. Copy the study to change them.", frozen[0])
    if study.series and (inherited := [name for name in frozen if name not in (*Study.BY_WAVE, "runs")]):
        raise WrongState("A wave keeps the wording and the tasks of the study that it adds to.", inherited[0])
    if study.series and bool(study.annotators) != bool(before["annotators"]):
        raise WrongState("Either all of a study's waves are expert panels, or none is.", "annotators")
    _save(study)
    return study


@transaction.atomic
def put_question(study: Study, definition: dict[str, Any], *, count: int | None = None) -> Study:
    """Adds a question, or changes the one with its key. `count` is for a question with a page of its own."""
    study, key = lock(study.pk), definition["key"]
    own = {each["key"]: each for each in study.own_questions} | {key: definition}
    counts = {name: n for name, n in (study.per_volunteer | {key: count}).items() if n}
    return update_study(study, own_questions=list(own.values()), per_volunteer=counts)


@transaction.atomic
def remove_question(study: Study, key: str) -> Study:
    study = lock(study.pk)
    own = [each for each in study.own_questions if each["key"] != key]
    practice = [item for item in study.own_practice if item["question"] != key]
    return update_study(study, own_questions=own, own_practice=practice)


def _apply(study: Study, settings: dict[str, Any]) -> None:
    # The study's own questions come first, since other settings may name them.
    for name, value in sorted(settings.items(), key=lambda setting: setting[0] != "own_questions"):
        if name not in Study.SETTINGS:
            raise InputError(f"A study has no setting called “{name}”.", name)
        if isinstance(value, str) and "\0" in value:
            raise InputError("This holds a NUL character.", name)
        setattr(study, name, value)
        if name == "own_questions":
            with_a_page = {question.key for question in study.question_list if question.leads_a_task}
            study.per_volunteer = {key: count for key, count in study.per_volunteer.items() if key in with_a_page}
        if name == "per_volunteer" and isinstance(value, dict) and "own_questions" not in settings:
            # A count of its own takes a question off the page that it shared.
            study.question_list = [replace(q, page="") if value.get(q.key) else q for q in study.question_list]
    if {"language", "annotators"} & set(settings) and study.language in StudyLanguage.values and not study.launched:
        for name in Study.OPENING:
            setattr(study, name, suited(getattr(study, name), study.language, experts=bool(study.annotators)))


def _save(study: Study) -> None:
    study.full_clean()
    study.save()
    if not study.frozen:
        rows = [
            Question(study=study, code=question.code, **definition_of(question)) for question in study.question_list
        ]
        study.question_rows.all().delete()
        Question.objects.bulk_create(rows)


@transaction.atomic
def copy_study(study: Study, *, name: str = "") -> Study:
    """A new draft with the same settings, except that default wording becomes today's."""
    copy = exact_copy(study, name=name)
    instructions = {key: renewed(words) for key, words in copy.task_instructions.items()}
    return update_study(copy, consent=renewed(copy.consent), task_instructions=instructions)


@transaction.atomic
def exact_copy(study: Study, *, name: str = "") -> Study:
    """A new draft with the same settings, and those of the runs that still exist."""
    copy = unsaved_copy(study)
    if copy.annotators:  # a simulated panel came by link
        copy.entry = Entry.INVITATION
    copy.name = name or f"Copy of {study.name}"[:200]
    _save(copy)
    copy.runs.set(study.runs.all())
    return copy


def unsaved_copy(study: Study, **changes: Any) -> Study:
    settings = {name: getattr(study, name) for name in Study.SETTINGS if name not in Study.QUESTIONS}
    copy = draft(**deepcopy(settings | study.as_drafted | changes))
    copy.question_list = study.question_list
    return copy


def pause(study: Study) -> None:
    """Admits nobody new, but lets those who have started finish."""
    _move(study, State.PAUSED)


def resume(study: Study) -> None:
    _move(study, State.OPEN)


@transaction.atomic
def close(study: Study) -> None:
    """A study closes for good, since reopening after a look at the p-values would make them wrong.

    Everybody's part ends here, so no later answer is stored and the account of who finished stands. The waves
    that are pooled with it close too, or their answers would be added after that look.
    """
    lock_series(study)
    _close_wave(study)
    for wave in study.pooled_waves.exclude(pk=study.pk):
        _close_wave(wave)


def _close_wave(study: Study) -> None:
    locked, now = lock(study.pk), timezone.now()
    _move(study, State.CLOSED, closed_at=now)
    if locked.state == State.CLOSED:
        return
    unfinished = study.volunteers.filter(progress__in=[Progress.ACTIVE, Progress.LAPSED])
    pool.lapse(unfinished.filter(progress=Progress.ACTIVE))
    for volunteer in unfinished.filter(seen_at__gte=now - STILL_PRESENT):
        volunteer.progress, volunteer.outcome = Progress.CUT_SHORT, earned(locked, volunteer)
        volunteer.save(update_fields=["progress", "outcome"])


def _move(study: Study, state: State, **also: Any) -> None:
    Study.objects.filter(pk=study.pk, state__in=[State.OPEN, State.PAUSED]).update(state=state, **also)
    study.refresh_from_db(fields=["state", "launched_at", "closed_at", "follow_up"])
    study.require_launched()
    if study.state != state:
        raise WrongState("This study is closed for good. Follow it up to gather more answers.")


def replace_link(study: Study) -> None:
    """The old link stops working. Those who have joined keep their private links, which do not lead to the new one."""
    study.require_launched()
    if study.entry == Entry.INVITATION:
        raise InputError("This study is entered by invitation, so it has no link to replace.")
    study.token, study.link_replaced_at = new_token(), timezone.now()
    study.save(update_fields=["token", "link_replaced_at"])


def invite(study: Study, *, count: int) -> list[Invitation]:
    if study.entry != Entry.INVITATION:
        raise InputError("This study is not entered by invitation.")
    if study.annotators:
        raise InputError("An expert panel has one link for each annotator, made at launch.")
    if not 1 <= count <= MOST_INVITATIONS_AT_ONCE:
        raise InputError(f"Make from 1 to {MOST_INVITATIONS_AT_ONCE:,} invitations at a time.", "count")
    return Invitation.objects.bulk_create(Invitation(study=study) for _ in range(count))


def study_named(wanted: str | None) -> Study:
    """By its name or, failing that, its number. With neither, the newest that is not simulated."""
    studies = list(Study.objects.only("name", "simulation"))
    if not studies:
        raise InputError("There is no study yet. Make one in the dashboard; it may stay a draft.")
    newest = next((study for study in studies if wanted is None and not study.simulated), None)
    return Study.objects.get(pk=(newest or one_named(wanted or "", studies, "studies")).pk)
