"""Starting and cancelling runs. A `sample` job then draws the texts, and `chunk` jobs attack them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.db import transaction

from attacks.engine.recipes import METHODS, Recipe
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.models import Dataset, Run, Status
from attacks.services import catalogue


@transaction.atomic
def start_runs(
    *,
    dataset: Dataset,
    methods: Sequence[str],
    victim: str = catalogue.BUNDLED_VICTIM,
    count: int | None = None,
    stop_after: int | None = None,
    include_training_texts: bool = False,
    constraints: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    from_shell: bool = False,
    **recipe: Any,
) -> list[Run]:
    """One run for each method, all on the same sample. `recipe` is the rest of the engine's Recipe.

    Only a caller `from_shell` may name a file, a model or a module that is not in the catalogue.
    """
    if not methods:
        raise InputError("Choose at least one method.", "methods")
    local = False
    try:
        _require_offered(victim, recipe.get("lexicon", ""), constraints)
    except InputError:
        if not from_shell:
            raise
        local = True
    recipe["constraints"] = [settings.CONSTRAINTS.get(name, name) for name in constraints]
    runs = []
    for method, own_parameters in _share_out(parameters or {}, methods).items():
        run = Run(
            name=f"{method} on {dataset}",
            dataset=dataset,
            method=method,
            victim=victim,
            local=local,
            recipe=asdict(Recipe(method, parameters=own_parameters, **recipe)),
            count=count,
            stop_after=stop_after,
            include_training_texts=include_training_texts,
            version=version("advstudy"),
        )
        run.full_clean()
        run.save()
        queue.enqueue(kind="sample", arguments={}, run=run)
        runs.append(run)
    return runs


def cancel_run(run: Run) -> None:
    """The examples made so far stay."""
    queue.end_run(run.pk, Status.CANCELLED)


def _require_offered(victim: str, lexicon: str, constraints: Sequence[str]) -> None:
    catalogue.require(victim, catalogue.victims(), "victim")
    if lexicon:
        catalogue.require(lexicon, catalogue.lexicons(), "lexicon")
    for constraint in constraints:
        # A colon marks a module, even after the "=" of "max-words=3".
        name = constraint if ":" in constraint else constraint.partition("=")[0]
        catalogue.require(name, catalogue.constraints(), "constraints")


def _share_out(parameters: Mapping[str, Any], methods: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Give each method the parameters that it has."""
    for method in methods:
        catalogue.require(method, list(METHODS), "methods")
    known = [name for method in methods for name in METHODS[method].parameters]
    for name in parameters:
        if name not in known:
            offer = ", ".join(dict.fromkeys(known)) or "none"
            raise InputError(f"None of the chosen methods has the setting “{name}”. They have: {offer}.", "parameters")
    return {
        method: {name: value for name, value in parameters.items() if name in METHODS[method].parameters}
        for method in methods
    }
