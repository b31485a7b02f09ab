"""Attacks a list of texts in this process."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from tqdm.auto import tqdm

from advstudy.notebook.results import AttackedText, AttackResults
from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.recipes import Recipe
from attacks.engine.sampling import draw_sample
from attacks.engine.text.words import digest
from attacks.engine.victims import load_victim
from attacks.engine.victims.function import GLIMPSED_TEXTS, DataGlimpse
from attacks.errors import InputError, Unusable
from attacks.formats import cells

_NO_LABEL = {"None", "nan", "<NA>"}  # as Python, numpy and pandas print it


def attack(
    texts: Iterable[str],
    labels: Iterable[object] | None = None,
    victim: object = "imdb-cnn",
    *,
    count: int | None = None,
    class_map: Mapping[Any, Any] = {},
    include_training_texts: bool = False,
    progress: bool = True,
    **recipe: Any,
) -> AttackResults:
    """Attack each of a list or column of texts, or a sample with `count` that the victim gets right.

    Without `labels`, whatever the victim says of a text is taken as true. `victim` is a name, an endpoint, a function,
    or a scikit-learn or Hugging Face pipeline. `recipe` is any of the fields of `Recipe`, as in `max_rate=0.2`.
    """
    bodies = _texts(texts)
    names = [""] * len(bodies) if labels is None else _labels(labels, len(bodies))
    if count is not None and count < 1:
        raise InputError("The count must be at least 1.", "count")
    glimpse = DataGlimpse(sorted(bodies, key=digest)[:GLIMPSED_TEXTS], set(names) - {""})
    loaded = load_victim(victim, lambda: glimpse)
    chosen = _recipe(recipe, loaded.gives)
    engine = Attack(loaded, chosen)
    sample = draw_sample(
        engine.victim,
        [digest(body) for body in bodies],
        names,
        lambda indices: [bodies[index] for index in indices],
        count=count,
        seed=engine.recipe.seed,
        target=engine.recipe.target,
        class_map={str(label): str(name) for label, name in class_map.items()},
        include_training_texts=include_training_texts,
    )
    results = AttackResults(
        chosen.method,
        _name(victim),
        engine.recipe,
        sample.class_map,
        sample.training_texts_left_out,
        engine.lexicon_version,
        "" if loaded.known_by_name_alone else loaded.fingerprint,
    )
    try:
        for index in tqdm(sorted(sample.indices), desc=chosen.method, unit=" texts", disable=not progress):
            result = engine.run(bodies[index], sample.class_map.get(names[index]))
            results.texts.append(AttackedText(index, names[index], result))
    except (Unusable, KeyboardInterrupt) as error:  # what is done may have been paid for
        vars(error)["results"] = results
        error.add_note(f"The results for {len(results)} texts are in this exception's `results`.")
        raise
    return results


def _column(values: Iterable[Any], name: str) -> list[Any]:
    # Each of these can be iterated too, and would give letters or the names of columns.
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"Give the {name} as a list or one column, not as a {type(values).__name__}.", name)
    return list(values)


def _texts(texts: Iterable[str]) -> list[str]:
    bodies = _column(texts, "texts")
    if not bodies:
        raise InputError("There are no texts.", "texts")
    for position, body in enumerate(bodies):
        if not isinstance(body, str) or not body.strip():
            raise InputError(f"There is no text at position {position}, but {body!r:.40}.", "texts")
    return [str(body) for body in bodies]


def _labels(labels: Iterable[object], wanted: int) -> list[str]:
    given = _column(labels, "labels")
    if len(given) != wanted:
        raise InputError(f"There are {wanted:,} texts and {len(given):,} labels.", "labels")
    for position, label in enumerate(given):
        if not isinstance(label, str) and str(label) in _NO_LABEL:
            raise InputError(
                f"The label at position {position} is missing. Drop that row, or give no labels.", "labels"
            )
    return [cells.name(str(label), "label") for label in given]


def _recipe(options: dict[str, Any], gives: Gives) -> Recipe:
    known = [each.name for each in fields(Recipe)]
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"A recipe has no {unknown[0]}. It has: {', '.join(known)}.", unknown[0])
    if options.get("target") is not None:
        options["target"] = str(options["target"])  # a class may be given by its number, as a label may
    if gives is Gives.LABELS:  # the usual default needs scores
        options.setdefault("method", "hybrid")
    return Recipe(**options)


def _name(victim: object) -> str:
    """Never an object's repr, which may hold a key."""
    if isinstance(victim, str):
        return victim
    return str(getattr(victim, "name", None) or getattr(victim, "__name__", type(victim).__name__))
