"""The cell in which our own exports say how a run was made."""

import json
from dataclasses import asdict

import pytest

from attacks.engine.gives import Gives
from attacks.engine.recipes import METHODS, Recipe
from attacks.errors import InputError
from attacks.formats.run_settings import RunSettings, read_settings


@pytest.mark.parametrize("method", [*METHODS, "my_module:search"])
def test_every_recipe_comes_back_as_it_ran(method):
    recipe = Recipe(method, max_rate=1, query_budget=300, target="pos").for_victim(Gives.GRADIENTS)
    read = read_settings(RunSettings(asdict(recipe), "v2").cell())
    assert (Recipe(**read.recipe), read.lexicon_version) == (recipe, "v2")


@pytest.mark.parametrize(
    "change",
    [{"method": "newer"}, {"method": 1}, {"lexicon": 1}, {"max_rate": None}, {"seed": "0"}, {"colour": "red"}],
)
def test_settings_that_we_did_not_write_are_refused(change):
    with pytest.raises(InputError, match="“settings” was changed"):
        read_settings(json.dumps(asdict(Recipe()) | {"lexicon_version": ""} | change))


@pytest.mark.parametrize("cell", ["fast", "[]", "3", "{}"])
def test_so_is_a_cell_of_another_kind(cell):
    with pytest.raises(InputError, match="“settings” was changed"):
        read_settings(cell)
