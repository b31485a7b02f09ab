"""Adding to a launched study. A wave is a study of its own with the same wording, so no answer is ever touched."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from annotation.models import State, Study
from annotation.services.studies import exact_copy, lock_series, unsaved_copy, update_study
from attacks.errors import InputError, WrongState
from attacks.models import Run


def drafted_wave(study: Study) -> Study | None:
    return Study.objects.filter(series=study.series_key, state=State.DRAFT).first()


@transaction.atomic
def draft_wave(
    study: Study, *, runs: Iterable[Run] | None = None, new_texts: bool | None = None, **settings: Any
) -> Study:
    """Drafts the next wave from the last, or changes it if it is drafted. `settings` are of `Study.BY_WAVE`."""
    lock_series(study)
    wave = drafted_wave(study) or _copy_of_the_last(study)
    if wave.launching:
        raise WrongState("The next wave is being launched.")
    if new_texts is not None:
        Study.objects.filter(pk=wave.pk).update(new_texts=new_texts)
    return update_study(wave, runs=runs, **settings)


def unsaved_wave(model: Study, *, new_texts: bool, **settings: Any) -> Study:
    """What `draft_wave` would give, to plan with. `model` is the wave's draft or, without one, the last wave."""
    wave = unsaved_copy(model, **settings)
    wave.series, wave.wave, wave.new_texts = model.series_key, model.wave + model.launched, new_texts
    return wave


def next_name(study: Study) -> str:
    first, last = study.waves.earliest("wave"), study.waves.latest("wave")
    return f"{first.name[:180]}, {'follow-up' if last.state == State.CLOSED else f'wave {last.wave + 1}'}"


def _copy_of_the_last(study: Study) -> Study:
    study.require_launched()
    if study.simulated:
        raise InputError("A simulated study takes no volunteers, and so no further wave.")
    last = study.waves.latest("wave")
    wave = exact_copy(last, name=next_name(study))
    wave.series, wave.wave, wave.follow_up = study.series_key, last.wave + 1, last.next_follow_up
    wave.save()
    return wave
