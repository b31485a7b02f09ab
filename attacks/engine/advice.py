"""What to try when most attacks fail. Each step goes further than the recipe that failed."""

from collections.abc import Iterator, Mapping
from typing import Any

from attacks.engine.presets import PRESETS, SYNONYMS
from attacks.engine.recipes import Recipe
from attacks.engine.search.methods import METHODS

_REASONS = {
    "few_candidates": "too few words had a candidate that helped",
    "at_cap": "the cap on changed words was reached, which in a short text is one or two",
}
_STRONGEST_EDITS = (SYNONYMS, "typos", "look-alikes")
_BUNDLED_LEXICONS = ("wordnet", "in-context")
_LEAST_NATURALNESS = 0.3  # they list no swap below this


def advise(obstacle: str, stored: Mapping[str, Any]) -> str:
    recipe = Recipe(**stored)  # one that an earlier version stored lacks the newer fields
    limits = {name: limit for name, _, limit in (spec.partition("=") for spec in recipe.constraints)}
    own_steps = _more_room if obstacle == "at_cap" else _more_synonyms
    steps = [*own_steps(recipe, limits), *_more_freedom(recipe)]
    if not steps:
        return f"{_REASONS[obstacle]}."
    return f"{_REASONS[obstacle]}. To flip more, at some cost in naturalness, try {'; or '.join(steps)}."


def _more_room(recipe: Recipe, limits: Mapping[str, str]) -> Iterator[str]:
    if (rate := recipe.max_rate) < 1:
        higher = min(2 * rate, 1)
        yield f"letting {100 * higher:g}% of the words change (a rate of {higher:g})"
    if "max-words" in limits:
        yield "a higher max-words"


def _more_synonyms(recipe: Recipe, limits: Mapping[str, str]) -> Iterator[str]:
    if SYNONYMS in recipe.edits and recipe.lexicon in _BUNDLED_LEXICONS:
        if "naturalness" in limits and float(limits["naturalness"] or "inf") > _LEAST_NATURALNESS:
            yield f"the constraint naturalness={_LEAST_NATURALNESS}"
        yield "the counter-fitted lexicon"


def _more_freedom(recipe: Recipe) -> Iterator[str]:
    if recipe.method in METHODS and METHODS[recipe.method].published:
        return  # it takes no other edits or preset
    if "names" in PRESETS[recipe.preset].constraints:
        yield "the loose preset, which also edits names and other capitalised words"
    if unused := [kind for kind in _STRONGEST_EDITS if kind not in recipe.edits]:
        yield f"{unused[0]} as a further kind of edit"
