"""How a run was made, as one cell of our own exports, so that an import still knows it."""

from dataclasses import asdict
from typing import Any, NamedTuple

import orjson

from attacks.engine.recipes import RECIPE_OPTIONS, Recipe
from attacks.errors import InputError

SETTINGS = "settings"  # the column's header
_AS_READ = {float: int | float, list: tuple}


class RunSettings(NamedTuple):
    """An imported recipe is only ever shown and compared. Nothing that it names is loaded."""

    recipe: dict[str, Any]
    lexicon_version: str = ""
    victim_fingerprint: str = ""  # many a model in a notebook is called Pipeline

    def cell(self) -> str:
        settings = self._asdict()
        settings |= settings.pop("recipe")
        return orjson.dumps(settings, option=orjson.OPT_SORT_KEYS).decode()  # each database has its own order


def read_settings(cell: str) -> RunSettings:
    if not cell.strip():
        return RunSettings({})
    try:
        given = orjson.loads(cell.replace(r"\u0000", ""))  # PostgreSQL cannot store it
        versions = [str(given.pop(name, ""))[:64] for name in RunSettings._fields[1:]]
        recipe = Recipe(given.pop("method"), **given)
        _check_types(recipe)
    except (InputError, ValueError, TypeError, LookupError, AttributeError):
        message = f"The column “{SETTINGS}” was changed, or written by a later version. Remove it to import the rest."
        raise InputError(message, "file") from None
    return RunSettings(orjson.loads(orjson.dumps(asdict(recipe))), *versions)


def _check_types(recipe: Recipe) -> None:
    for name, option in RECIPE_OPTIONS.items():
        value = getattr(recipe, name)
        if value is not option.default and not isinstance(value, _AS_READ.get(option.kind, option.kind)):
            raise TypeError(name)
    if not isinstance(recipe.parameters, dict):
        raise TypeError("parameters")
