"""Reads the successes that a study can draw on: those of its runs, within its length limit."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce

import numpy as np

from annotation.design.attempts import Attempt, Attempts, among, read_attempts
from annotation.models import ORIGINAL, Method, Study
from annotation.stats.distributions import Codes
from attacks.engine.classes import ClassMap, class_key, clearest_name
from attacks.errors import InputError
from attacks.models import Run, Status
from attacks.services.columns import without_repeats
from attacks.services.comparability import victim_names

MOST_RUNS = 30
FEW_SUCCESSES = 30
USUAL_LENGTHS = 0.98  # the share of texts that is kept however long they are
WORDS_FOR_A_MINUTE = 100  # of a list: a longer text takes over a third of it


@dataclass
class StudiedAttack:
    """One run's successes, by the digest of their source."""

    method: Method  # not saved
    successes: Attempts
    classes: ClassMap  # a label of its data set -> what the study calls that class
    scarce: bool = False  # its successes are too few to decide on which sources the others are compared


def check_runs(runs: list[Run]) -> None:
    if not 1 <= len(runs) <= MOST_RUNS:
        raise InputError(f"Choose from 1 to {MOST_RUNS} runs.", "runs")
    for run in runs:
        if run.status != Status.DONE:
            raise InputError(f"The run “{run}” is {run.status}. A study needs finished runs.", "runs")


def read_attacks(study: Study, runs: list[Run], first: int | None) -> tuple[list[StudiedAttack], int | None]:
    """With the length limit that applies to them. `first` reads only so many examples of each run."""
    check_runs(runs)
    spellings: dict[str, str] = {}
    classes = [_classes(run, spellings) for run in runs]
    attempts = [read_attempts(run, names, first) for run, names in zip(runs, classes, strict=True)]
    max_words = study.max_words or _limit_on_very_long_texts(study, attempts)
    about = zip(runs, _method_names(runs), victim_names(runs), classes, attempts, strict=True)
    attacks = [
        _studied(run, Method(study=study, run=run, name=name, victim=victim), names, made, max_words)
        for run, name, victim, names, made in about
    ]
    wanted = FEW_SUCCESSES if study.every_variant else study.texts_per_method or FEW_SUCCESSES
    few = min(FEW_SUCCESSES, wanted, max(len(attack.successes) for attack in attacks) / 2)
    for attack in attacks:
        attack.scarce = len(attack.successes) < few
    shared = len(shared_sources(attacks))
    for attack in attacks:
        attack.method.shared = 0 if attack.scarce else shared
    return attacks, max_words


def all_sources(attacks: list[StudiedAttack]) -> Codes:
    """Those that any method flipped."""
    return without_repeats(np.concatenate([attack.successes.sources for attack in attacks]))


def shared_sources(attacks: list[StudiedAttack]) -> Codes:
    """Those that every method flipped, leaving aside any that is scarce."""
    flipped = (attack.successes.sources for attack in attacks if not attack.scarce)
    return reduce(lambda sources, others: sources[among(sources, others)], flipped)


def success_on(attacks: list[StudiedAttack], source: int, method: int | None) -> Attempt:
    """Where a text comes from. An original is taken from the first run that flipped it."""
    if method is not None:
        return attacks[method].successes[source]
    return next(attack.successes[source] for attack in attacks if source in attack.successes)


def classes_of(runs: list[Run]) -> list[str]:
    """As a study of these runs will call them."""
    spellings: dict[str, str] = {}
    return sorted({name for run in sorted(runs, key=lambda run: run.pk) for name in _classes(run, spellings).values()})


def _classes(run: Run, spellings: dict[str, str]) -> ClassMap:
    """A numbered label takes the name that its run matched it to, and a class keeps its first spelling."""
    names = {label: clearest_name(label, run.class_map.get(label, label)) for label in run.dataset.labels}
    return {label: spellings.setdefault(class_key(name), name) for label, name in names.items()}


def _limit_on_very_long_texts(study: Study, attempts: list[Attempts]) -> int | None:
    """Only a text that is both unusually long and too long for a list is left out, whatever the attacks made of it."""
    if not study.max_minutes or study.has_fixed_raters:
        return None
    by_run = [np.sort(made.words) for made in attempts if made]
    usual = [lengths.item(int(USUAL_LENGTHS * len(lengths))) for lengths in by_run]
    limit = max([WORDS_FOR_A_MINUTE * study.max_minutes, *usual])
    return limit if any(lengths[-1] > limit for lengths in by_run) else None


def _studied(run: Run, method: Method, classes: ClassMap, attempts: Attempts, max_words: int | None) -> StudiedAttack:
    too_long = attempts.words > (max_words or np.inf)
    successes = attempts.where(attempts.successful & ~too_long)
    method.long_attempted, method.long_successful = int(too_long.sum()), int(attempts.successful[too_long].sum())
    if not successes and method.long_successful:
        raise InputError(
            f"The run “{run}” has no successful attack on a text of up to {max_words} words. Allow longer texts.",
            "max_words",
        )
    if not successes:
        raise InputError(f"The run “{run}” has no successful attack.", "runs")
    method.dataset, method.recipe, method.successful = run.dataset.name, run.recipe, len(successes)
    method.lexicon_version = run.lexicon_version
    method.attempted = None if run.successes_only else len(attempts) - method.long_attempted
    return StudiedAttack(method, successes, classes)


def _method_names(runs: list[Run]) -> list[str]:
    uses = Counter(run.method for run in runs)
    names = [ORIGINAL]
    for run in runs:
        name = wanted = run.method if uses[run.method] == 1 else run.name
        copies = 1
        while name in names:
            copies += 1
            name = f"{wanted} ({copies})"
        names.append(name)
    return names[1:]
