"""What a summary says of a run that mostly fails."""

import pytest

import advstudy
from attacks.engine.advice import advise
from attacks.engine.gives import Gives
from attacks.engine.recipes import Recipe
from tests.attacks.engine.toys import bag_of_words, table_file


@pytest.mark.parametrize(
    ("text", "options", "counts", "advice"),
    [
        ("good good good", {}, (0, 1), "a rate of 0.2"),
        ("good plain plain", {}, (1, 0), "too few words had a candidate"),
        ("plain plain plain", {}, (1, 0), "too few words had a candidate"),
        ("good good good", {"query_budget": 2}, (0, 0), None),
        ("good good good", {"max_rate": 1}, (0, 0), None),
    ],
)
def test_the_summary_names_what_the_failures_lacked(tmp_path, text, options, counts, advice):
    victim, table = bag_of_words({"fine": -1}, bias=2.5), table_file(tmp_path, {"good": ["fine"]})
    results = advstudy.attack([text], victim=victim, preset="loose", lexicon=table, **options)
    assert (results.summary.few_candidates, results.summary.at_cap) == counts
    assert advice in repr(results) if advice else not results.summary.advice


STEPS = ["rate of 0.2", "rate of 0.6", "rate of 1)", "max-words", "naturalness=", "counter-fitted", "loose"]
STEPS += ["synonyms", "typos", "look-alikes"]
MIXED = ["synonyms", "typos", "look-alikes"]


@pytest.mark.parametrize(
    ("obstacle", "options", "steps"),
    [
        ("at_cap", {}, ["rate of 0.2", "loose", "typos"]),
        ("at_cap", {"max_rate": 0.3, "edits": MIXED[:2]}, ["rate of 0.6", "loose", "look-alikes"]),
        ("at_cap", {"max_rate": 0.7, "method": "deepwordbug"}, ["rate of 1)"]),
        ("at_cap", {"max_rate": 1, "constraints": ["max-words=2"], "preset": "paper"}, ["max-words", "typos"]),
        ("few_candidates", {"edits": MIXED}, ["naturalness=", "counter-fitted", "loose"]),
        ("few_candidates", {"constraints": ["naturalness=0.3"]}, ["counter-fitted", "loose", "typos"]),
        ("few_candidates", {"preset": "loose", "edits": ["typos"]}, ["synonyms"]),
        ("few_candidates", {"preset": "loose", "edits": MIXED, "lexicon": "counter-fitted"}, []),
        ("few_candidates", {"method": "textfooler"}, []),
    ],
)
def test_advice_names_only_steps_that_go_further_than_the_recipe(obstacle, options, steps):
    advice = advise(obstacle, vars(Recipe(**options).for_victim(Gives.SCORES)))
    assert [step for step in STEPS if step in advice] == steps
    assert ("try" in advice) == bool(steps)
