"""Reads the successes that a study can draw on: those of its runs, within its length limit."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from annotation.models import ORIGINAL, Method, Study
from attacks.errors import InputError
from attacks.models import Outcome, Run, Status
from attacks.services.comparability import victim_names

MOST_RUNS = 30


class SuccessfulExample(NamedTuple):
    example: int
    words: int
    label: str  # empty if unknown


@dataclass
class StudiedAttack:
    """One run's successes, by the digest of their source."""

    method: Method  # not saved
    successes: dict[int, SuccessfulExample]
    labels: set[str]


def check_runs(runs: list[Run]) -> None:
    if not 1 <= len(runs) <= MOST_RUNS:
        raise InputError(f"Choose from 1 to {MOST_RUNS} runs.", "runs")
    for run in runs:
        if run.status != Status.DONE:
            raise InputError(f"The run “{run}” is {run.status}. A study needs finished runs.", "runs")


def read_attacks(study: Study, runs: list[Run]) -> list[StudiedAttack]:
    check_runs(runs)
    attacks = [
        _read(study, run, Method(study=study, run=run, name=name, victim=victim))
        for run, name, victim in zip(runs, _method_names(runs), victim_names(runs), strict=True)
    ]
    shared = len(shared_sources(attacks))
    for attack in attacks:
        attack.method.shared = shared
    return attacks


def shared_sources(attacks: list[StudiedAttack]) -> set[int]:
    return set(attacks[0].successes).intersection(*(attack.successes for attack in attacks[1:]))


def _read(study: Study, run: Run, method: Method) -> StudiedAttack:
    examples = run.examples.filter(outcome__in=[Outcome.SUCCESSFUL, Outcome.FAILED]).order_by("position")
    if study.max_words:
        examples = examples.filter(words__lte=study.max_words)
    if run.imported:
        # Only their case or spacing differs, which volunteers are not shown.
        examples = examples.exclude(outcome=Outcome.SUCCESSFUL, edit_rate=0)
    successes: dict[int, SuccessfulExample] = {}
    attempted: set[int] = set()
    class_names: dict[str, str] = {}
    columns = ("text__digest", "outcome", "pk", "words", "text__label", "class_before")
    for digest, outcome, example, words, label, predicted in examples.values_list(*columns):
        # A text that occurs twice counts as its first attempt went; its best would flatter the method.
        if digest in attempted:
            continue
        attempted.add(digest)
        if label.isdigit() and predicted:
            # The victim was right about every attacked text, so its name for a numbered class is the true one.
            label = class_names.setdefault(label, predicted)
        if outcome == Outcome.SUCCESSFUL:
            successes[digest] = SuccessfulExample(example, words, label)
    if not successes:
        if study.max_words and run.examples.filter(outcome=Outcome.SUCCESSFUL, words__gt=study.max_words).exists():
            raise InputError(
                f"The run “{run}” has no successful attack on a text of up to {study.max_words} words. "
                "Allow longer texts.",
                "max_words",
            )
        raise InputError(f"The run “{run}” has no successful attack.", "runs")
    method.dataset, method.recipe = run.dataset.name, run.recipe
    method.successful, method.attempted = len(successes), None if run.successes_only else len(attempted)
    return StudiedAttack(method, successes, {class_names.get(label, label) for label in run.dataset.labels if label})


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
