"""Whether runs had the same victim, texts and rules, which any comparison of their methods assumes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.conf import settings

from attacks.engine.recipes import RECIPE_OPTIONS
from attacks.formats.cautions import victim_warnings
from attacks.models import Run, Status
from attacks.services.columns import whole_numbers, without_repeats

# The parts of a recipe that make an attack easier or harder, whatever its method.
RULES = {
    "max_rate": "cap on the words changed",
    "preset": "preset",
    "edits": "kinds of edit",
    "lexicon": "candidate words",
    "constraints": "constraints",
    "target": "target class",
    "min_confidence": "least confidence",
    "query_budget": "query budget",
    "deadline": "time limit",
}


def differences(runs: Sequence[Run], *, first: int | None = None) -> list[str]:
    """A warning for each thing, other than their methods, in which the runs or their `first` examples differ."""
    warnings = []
    for run in runs:
        if run.status != Status.DONE:
            effect = "will still change" if run.unfinished else "cover only part of its texts"
            warnings.append(f"“{run}” is {run.status}, so its figures {effect}.")
    warnings += victim_warnings(victim_names(runs)) + _text_warnings(runs, first)
    recipes = [run.recipe for run in runs if run.recipe]
    differing = {key: shown for key in RULES if len(shown := dict.fromkeys(_shown(r, key) for r in recipes)) > 1}
    if "preset" in differing:
        differing.pop("constraints", None)
    versions = dict.fromkeys(filter(None, map(synonyms_version, runs)))
    if len(versions) > 1:
        warnings.append(f"These runs used different versions of the bundled synonyms: {' and '.join(versions)}.")
    if differing:
        listed = "; ".join(f"{RULES[key]} ({_either(key, values)})" for key, values in differing.items())
        warnings.append(f"These runs differ in more than their methods: {listed}.")
    return warnings


def own_settings(run: Run, runs: Sequence[Run]) -> str:
    """Its settings in which other runs of its method differ, beyond those that `Run.conditions` gives."""
    rivals = [_settings(other) for other in runs if other.method == run.method and other.recipe]
    own = _settings(run).items() if run.recipe else ()
    return "; ".join(f"{name} {value}" for name, value in own if any(rival.get(name) != value for rival in rivals))


def same_setup(run: Run, other: Run) -> bool:
    """As far as their records show. A log's rules are unknown, so it goes with other logs only."""
    if not (run.recipe and other.recipe):
        return run.recipe == other.recipe
    records = ("victim_fingerprint", "lexicon_version", "size")
    return all(getattr(run, name) == getattr(other, name) for name in records) and all(
        _shown(run.recipe, key) == _shown(other.recipe, key) for key in ("seed", *RULES)
    )


def victim_names(runs: Sequence[Run]) -> list[str]:
    """One for each run. A victim that was trained again under its old name is another victim."""
    given = {run.victim for run in runs}
    # A log may name in full a model that is registered here under a short name.
    short_names = {source: name for name, source in settings.VICTIMS.items() if name in given}
    named = [(short_names.get(run.victim, run.victim), run.victim_fingerprint) for run in runs]
    uses = Counter(name for name, fingerprint in set(named) if fingerprint)
    return [f"{name} ({fingerprint[:8] or 'imported'})" if uses[name] > 1 else name for name, fingerprint in named]


def synonyms_version(run: Run) -> str:
    """Of the bundled ones, if it used them. A run of 0.1.0 recorded none."""
    is_unrecorded = run.version == "0.1.0" and run.recipe.get("lexicon") == "wordnet"
    return run.lexicon_version or (run.version if is_unrecorded else "")


def _text_warnings(runs: Sequence[Run], first: int | None) -> list[str]:
    if len(runs) < 2:
        return []
    key = "text" if len({run.dataset_id for run in runs}) == 1 else "text__digest"  # the first needs no join
    examples = [run.examples.order_by("position")[:first] if first else run.examples.all() for run in runs]
    texts = [without_repeats(whole_numbers(rows, key)[0]) for rows in examples]
    _, attacked_by = np.unique(np.concatenate(texts), return_counts=True)
    shared, total = int(np.sum(attacked_by == len(runs))), len(attacked_by)
    return [f"These runs attacked different texts: of {total:,}, they share {shared:,}."] if shared < total else []


def _either(key: str, values: Iterable[str]) -> str:
    """Each of a rule that holds several names is quoted, to show where one ends."""
    return " or ".join(f"“{value}”" if RECIPE_OPTIONS[key].kind is list else value for value in values)


def _settings(run: Run) -> dict[str, str]:
    in_conditions = ("preset", "max_rate", "edits")
    titles = {"seed": "seed"} | {key: title for key, title in RULES.items() if key not in in_conditions}
    parameters = {name.replace("_", " "): str(value) for name, value in run.recipe["parameters"].items()}
    return {title: _shown(run.recipe, key) for key, title in titles.items()} | parameters


def _shown(recipe: dict[str, Any], key: str) -> str:
    match value := recipe.get(key, RECIPE_OPTIONS[key].default):
        case None | "" | []:
            return "none"
        case list() | tuple():
            return " + ".join(sorted(value))
    return f"{value * 100:g}%" if key == "max_rate" else str(value)
