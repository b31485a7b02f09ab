"""Refusing a run that must fail, before it starts and without loading a model.

A new part names what it `needs` in its registry, a new kind of victim gives an `Outline`, and any other rule is one
more function in `CHECKS`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from attacks.engine.classes import check_enough_classes, find_class
from attacks.engine.gives import Gives
from attacks.engine.needs import Need, require
from attacks.engine.recipes import CONSTRAINTS, EDITS, LEXICONS, Recipe
from attacks.engine.victims.base import Victim
from attacks.engine.victims.outline import Outline, outline_of
from attacks.errors import InputError
from attacks.models import Dataset, Run, TrainedVictim
from attacks.services import catalogue

LOOK_AGAIN = "An earlier run found this. If the victim has changed since, attack it once with `advstudy attack`."


def check_run(run: Run) -> None:
    _check_against_its_victim(run, _check_attack)


def check_evaluation(run: Run) -> None:
    """It needs only its victim, whatever recipe made its pairs."""
    _check_against_its_victim(run, _check_victim)


def check_lexicon(name: str, field: str) -> None:
    """`field` is the option that chose it."""
    spec = settings.LEXICONS.get(name, name)
    if name in settings.LEXICONS and spec not in LEXICONS and not Path(spec).expanduser().is_file():
        raise InputError(f"The file that ADVSTUDY_LEXICONS gives for {name} is missing.", field)
    if name in LEXICONS:
        require(LEXICONS[name].needs, name=name, field=field)


def outline(name: str) -> Outline:
    if labels := TrainedVictim.objects.filter(name=name).values_list("labels", flat=True).first():
        return Outline(labels, surely_gives=Gives.GRADIENTS)
    return outline_of(settings.VICTIMS.get(name, name))


def remember(run: Run, victim: Victim) -> None:
    """Keeps what loading the victim showed, even if this run then fails."""
    if not run.victim_outline and (stamp := outline(run.victim).stamp):
        run.victim_outline = {"stamp": stamp, "classes": list(victim.labels), "gives": victim.gives}
        Run.objects.filter(pk=run.pk).update(victim_outline=run.victim_outline)


def as_last_found(name: str, dataset: Dataset | None = None) -> Outline:
    known = outline(name)
    last = Run.objects.filter(victim_outline__stamp=known.stamp).first() if known.stamp else None
    if last is None:
        return known
    gives = Gives(last.victim_outline["gives"])
    # The classes of a victim that gives labels alone may have been worked out from that run's data.
    is_same_data = dataset is not None and last.dataset_id == dataset.pk
    classes = last.victim_outline["classes"] if gives > Gives.LABELS or is_same_data else ()
    return known._replace(classes=known.classes or classes, gives=gives, surely_gives=gives)


def victim_for(dataset: Dataset) -> str | None:
    """The first on offer that has a class for each of its labels, or else the first that may have."""
    unknown = []
    for name in catalogue.victims():
        with suppress(InputError):
            _check_classes(dataset, victim := as_last_found(name, dataset), {})
            if victim.classes:
                return name
            unknown.append(name)
    return next(iter(unknown), None)


def _check_against_its_victim(run: Run, check: Callable[[Run, Outline], None]) -> None:
    check(run, outline(run.victim))
    if run.job_group and run.job_group.attended:
        return  # a command loads the victim at once, and so can put right what earlier runs found
    try:
        check(run, as_last_found(run.victim, run.dataset))
    except InputError as error:
        raise InputError(f"{error} {LOOK_AGAIN}", error.field) from error


def _check_victim(run: Run, victim: Outline) -> None:
    _check_classes(run.dataset, victim, run.class_map)
    for need in victim.needs:
        need()


def _check_attack(run: Run, victim: Outline) -> None:
    recipe = Recipe(**run.recipe).for_victim(victim.gives)
    for check in CHECKS:
        check(run, recipe, victim)


def _check_classes(dataset: Dataset, victim: Outline, class_map: dict[str, str]) -> None:
    if victim.classes:
        check_enough_classes(dataset.labels.keys() - {""}, victim.classes, class_map)


def _labels_fit(run: Run, recipe: Recipe, victim: Outline) -> None:
    _check_classes(run.dataset, victim, run.class_map)


def _target_is_a_class(run: Run, recipe: Recipe, victim: Outline) -> None:
    if victim.classes and recipe.target is not None:
        find_class(recipe.target, victim.classes)


def _lexicon_is_here(run: Run, recipe: Recipe, victim: Outline) -> None:
    check_lexicon(recipe.lexicon, "lexicon" if run.recipe["lexicon"] else "preset")


def _needs_are_met(run: Run, recipe: Recipe, victim: Outline) -> None:
    for field, name, needs in _parts(run, recipe, victim):
        require(needs, name=name, field=field)


def _parts(run: Run, recipe: Recipe, victim: Outline) -> Iterator[tuple[str, str, tuple[Need, ...]]]:
    """Each with the option that brought it in."""
    yield "victim", run.victim, victim.needs
    yield from (("edits", name, EDITS[name].needs) for name in recipe.edits if name in EDITS)
    for spec in recipe.constraints:
        if constraint := CONSTRAINTS.get(name := spec.partition("=")[0]):
            yield "constraints" if spec in run.recipe["constraints"] else "preset", name, constraint.needs


CHECKS: list[Callable[[Run, Recipe, Outline], None]] = [
    _labels_fit,
    _target_is_a_class,
    _lexicon_is_here,
    _needs_are_met,
]
