import json
from dataclasses import asdict

import pytest

from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.recipes import Recipe
from attacks.errors import InputError
from tests.attacks.engine.toys import bag_of_words


def test_a_recipe_survives_json_and_parses_what_a_form_gives():
    recipe = Recipe("de", constraints=["max-words=3"], parameters={"F": "0.3", "population": "10"})
    assert recipe.parameters == {"F": 0.3, "population": 10}
    assert Recipe(**json.loads(json.dumps(asdict(recipe)))) == recipe


@pytest.mark.parametrize(
    "mistake",
    [
        {"method": "magic"},
        {"preset": "lax"},
        {"max_rate": 10},
        {"max_rate": float("nan")},
        {"edits": ["typos,puns"]},
        {"min_confidence": 1},
        {"seed": -1},
        {"seed": 10**20},
        {"query_budget": 10**20},
        {"query_budget": 0},
        {"deadline": float("inf")},
        {"constraints": ["rhyme"]},
        {"constraints": ["names=2"]},
        {"constraints": ["max-words=many"]},
        {"parameters": {"F": 0.1}},
        {"parameters": {"shortlist": 1.5}},
        {"parameters": {"shortlist": "nan"}},
    ],
)
def test_a_mistake_names_its_field(mistake):
    with pytest.raises(InputError) as caught:
        Recipe(**mistake)
    assert [caught.value.field] == list(mistake)


def test_hybrid_picks_by_the_victim_and_keeps_the_parameters_that_apply():
    recipe = Recipe("hybrid", "paper", parameters={"F": 0.5, "lambda": 5})
    white, black = recipe.for_victim(Gives.GRADIENTS), recipe.for_victim(Gives.SCORES)
    assert (white.method, white.lexicon, white.parameters["lambda"]) == ("cv", "victim", 5)
    assert (black.method, black.lexicon, black.parameters["F"]) == ("de", "counter-fitted", 0.5)
    assert (white.parameters["min_cosine"], black.parameters["tries"]) == (0.9848, 1)
    assert white.for_victim(Gives.GRADIENTS) == white


def test_the_edits_have_one_form_however_they_are_given():
    assert (
        Recipe(edits="typos, synonyms") == Recipe(edits=["synonyms", "typos", "typos"]) != Recipe(edits=[]) == Recipe()
    )


def test_a_victim_that_gives_labels_alone_gets_the_search_that_needs_no_more():
    assert Recipe("hybrid").for_victim(Gives.LABELS).method == "hard-label"
    with pytest.raises(InputError, match="no confidence"):
        Recipe("hybrid", min_confidence=0.7).for_victim(Gives.LABELS)


def test_a_published_recipe_spells_out_its_parts_and_takes_no_others():
    recipe = Recipe("deepwordbug").for_victim(Gives.SCORES)
    assert (recipe.edits, recipe.constraints) == (("random-typos",), ("stop-words", "edit-distance=30"))
    assert Recipe(**json.loads(json.dumps(asdict(recipe)))).for_victim(Gives.SCORES) == recipe
    for change in ({"edits": "typos"}, {"preset": "strict"}):
        with pytest.raises(InputError, match="whole recipe"):
            Recipe("deepwordbug", **change)


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (Recipe("global"), "needs gradients"),
        (Recipe("json:missing"), "Cannot load"),
        (Recipe("math:pi"), "should be a function"),
        (Recipe("json:dumps", parameters={"width": 3}), "not a parameter"),
        (Recipe(edits="json:JSONDecoder"), "should be an EditSource"),
        (Recipe(lexicon="victim"), "no embedding"),
        (Recipe(lexicon="thesaurus"), "neither a file nor"),
        (Recipe(target="neutral"), "no class"),
        (Recipe(constraints=["embedding-distance"]), "needs word vectors"),
        (Recipe(constraints=["only-entities"]), "Use the loose preset"),
        (Recipe(constraints=["json:JSONDecoder"]), "should be a subclass"),
    ],
)
def test_a_recipe_that_cannot_run_is_refused_up_front(recipe, cause):
    with pytest.raises(InputError, match=cause):
        Attack(bag_of_words({}), recipe)
