"""From a run's record to the engine's Attack. Only workers and `attack` load this."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from django.conf import settings

from attacks.engine.attack import Attack
from attacks.engine.recipes import Recipe
from attacks.engine.victims import load_victim
from attacks.engine.victims.base import Victim
from attacks.engine.victims.cnn.victim import Cnn
from attacks.errors import InputError
from attacks.models import Run, TrainedVictim
from attacks.services.catalogue import BUNDLED_VICTIM


def attack_of(run: Run) -> Attack:
    attack = _load(run, run.created_at)
    if run.victim_fingerprint not in ("", attack.victim.fingerprint):
        raise InputError(f"The victim {run.victim} has changed since this run began. Start a new run.")
    return attack


@lru_cache(maxsize=1)  # a run's chunks come in a row, and models are large
def _load(run: Run, created_at: datetime) -> Attack:
    """`created_at` tells apart two runs with one id, before and after a restore."""
    recipe = Recipe(**run.recipe)
    return Attack(_victim(run), replace(recipe, lexicon=settings.LEXICONS.get(recipe.lexicon, recipe.lexicon)))


def _victim(run: Run) -> Victim:
    if trained := TrainedVictim.objects.filter(name=run.victim).first():
        return Cnn.from_bytes(bytes(trained.weights))
    if (run.job_group and run.job_group.local) or run.victim in (BUNDLED_VICTIM, *settings.VICTIMS):
        return load_victim(settings.VICTIMS.get(run.victim, run.victim))
    raise InputError(f"The worker knows no victim named {run.victim}. Give it the same ADVSTUDY_VICTIMS.")
