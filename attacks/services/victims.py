"""Asking for a victim to be trained or hardened, and deleting one. Nothing here loads a model."""

from collections.abc import Collection
from typing import Any, NamedTuple

from attacks.engine.options import Option
from attacks.engine.recipes import PRESETS, SEED, Recipe
from attacks.engine.resources import resource_place
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.models import UNFINISHED, Dataset, Job, Outcome, Run, Status, TrainedVictim
from attacks.models.runs import MAX_COUNT
from attacks.services import catalogue
from attacks.services.feasibility import check_lexicon

HARDENING_OPTIONS = {
    "harden": Option(
        bool, "Harden it", "Train it on, against attacks on its own training texts, and compare.", default=False
    ),
    "plain": Option(
        str,
        "CNN to harden",
        "A CNN that was trained on these texts, to harden a copy of.",
        unset="a new one, kept as NAME-plain",
    ),
    "other_lexicon": Option(
        str,
        "Other lexicon",
        "Candidate words that it is not trained against, for a second attack.",
        unset="counter-fitted if that is fetched, or else victim",
    ),
    "attacked_texts": Option(
        int,
        "Texts to attack",
        "Held-out texts for each attack, before and after hardening.",
        default=500,
        low=1,
        high=MAX_COUNT,
        refusal=f"The texts to attack must be from 1 to {MAX_COUNT:,}.",
    ),
}


class Variants(NamedTuple):
    """To harden a victim on, from outside this app."""

    title: str  # as in "It was hardened on …"
    pairs: list[tuple[int, str]]  # an original's digest, and its variant
    lexicons: Collection[str]  # that made them, as far as is known


def check_training(*, dataset: Dataset, name: str) -> None:
    """Refuse now what would otherwise fail after minutes of training."""
    TrainedVictim(name=name).clean_fields(exclude=["trained_on", "labels", "accuracy", "weights"])
    if name in catalogue.victims():
        raise InputError(f"There is already a victim named “{name}”.", "name")
    if len(dataset.labels) < 2:
        raise InputError(f"Training needs texts of at least two classes, which “{dataset}” lacks.", "dataset")


def start_training(
    *,
    dataset: Dataset,
    name: str,
    vectors: str = "",
    seed: int = 0,
    epochs: int | None = None,
    from_shell: bool = False,
    **hardening: Any,
) -> Job:
    """`hardening` is as for `_hardening_plan`. Only a caller `from_shell` may give `vectors` as a file."""
    check_training(dataset=dataset, name=name)
    SEED.check("seed", seed)
    if vectors and not from_shell:
        catalogue.require(vectors, catalogue.vectors(), "vectors")
    arguments: dict[str, Any] = {"dataset": dataset.pk, "name": name, "vectors": vectors, "seed": seed}
    if epochs is not None:
        arguments["epochs"] = epochs
    if plan := _hardening_plan(**{key: value for key, value in hardening.items() if value not in (None, "")}):
        arguments["hardening"] = plan
        if not plan["plain"]:
            check_training(dataset=dataset, name=plain_name(name))
        elif vectors or epochs:
            raise InputError(f"{plan['plain']} is trained already, so it takes neither vectors nor epochs.", "plain")
    group = queue.command_group(local=vectors not in ("", *catalogue.vectors())) if from_shell else None
    return queue.enqueue(kind="train", title=f"Training {name}", arguments=arguments, group=group)


def plain_name(hardened: str) -> str:
    return f"{hardened}-plain"


def delete_victim(victim: TrainedVictim) -> None:
    if Run.objects.filter(victim=victim.name, status__in=UNFINISHED).exists():
        raise InputError(f"A run is still attacking {victim}. Wait for it, or cancel it.")
    victim.delete()


def _hardening_plan(
    *,
    harden: bool = False,
    plain: str = "",
    other_lexicon: str = "",
    attacked_texts: int = HARDENING_OPTIONS["attacked_texts"].default,
    harden_from_run: Run | None = None,
    variants: Variants | None = None,
) -> dict[str, Any] | None:
    """To name a CNN to harden, or variants to harden it on, is to ask for hardening."""
    run = harden_from_run
    if not (harden or plain or run or variants):
        return None
    HARDENING_OPTIONS["attacked_texts"].check("attacked_texts", attacked_texts)
    if plain:
        catalogue.require(plain, catalogue.cnns(), "plain")
    if run and variants:
        raise InputError("Harden it on a run or on a study, not on both.", "harden_from_run")
    if run and (run.status != Status.DONE or not run.examples.filter(outcome=Outcome.SUCCESSFUL).exists()):
        raise InputError(f"The run “{run}” is not finished, or has no successes to learn from.", "harden_from_run")
    known = variants.lexicons if variants else [run.recipe.get("lexicon", "")] if run else []
    return {
        "plain": plain,
        "other_lexicon": _other_lexicon(other_lexicon, {PRESETS[Recipe.preset].lexicon, *known}),
        "attacked_texts": attacked_texts,
        "run": run and run.pk,
        "pairs": variants and variants.pairs,
        "hardened_on": variants.title if variants else f"the successes of “{run}”" if run else "fresh attacks",
    }


def _other_lexicon(chosen: str, known: set[str]) -> str:
    at_hand = [*(["counter-fitted"] if resource_place("counter-fitted").exists() else []), "victim"]
    lexicon = chosen or next((name for name in at_hand if name not in known), at_hand[0])
    catalogue.require(lexicon, catalogue.lexicons(), "other_lexicon")
    if lexicon in known:
        raise InputError(f"{lexicon} serves in training or in the first attack. Choose another.", "other_lexicon")
    check_lexicon(lexicon, "other_lexicon")
    return lexicon
