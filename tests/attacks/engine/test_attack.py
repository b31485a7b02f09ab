import time

import numpy as np
import pytest

from attacks.engine.attack import Attack
from attacks.engine.constraints import TextConstraint
from attacks.engine.recipes import Recipe
from attacks.engine.search.swaps import word_cap
from attacks.engine.victims.base import Probe
from attacks.engine.victims.function import FunctionVictim
from attacks.engine.victims.goal import Goal
from tests.attacks.engine.toys import bag_of_words, swapped, table_file

TEXT = "alpha beta gamma delta"
TABLE = {"alpha": ["a1"], "beta": ["b1"], "gamma": ["g1"], "delta": ["d1"]}
WEIGHTS = {"a1": -4, "b1": -3, "g1": -2, "d1": -1}


@pytest.fixture
def attack(tmp_path):
    def make(victim, method="best-first", **options):
        return Attack(victim, Recipe(method, "loose", table_file(tmp_path, TABLE), **{"max_rate": 1} | options))

    return make


def test_a_text_that_the_victim_gets_wrong_is_skipped(attack):
    result = attack(bag_of_words(WEIGHTS, 1)).run(TEXT, "neg")
    assert (result.outcome, result.class_before, result.queries, result.adversarial) == ("skipped", "pos", 1, TEXT)


def test_queries_are_the_texts_that_the_victim_was_asked_about_less_the_last_check(attack):
    victim = bag_of_words(WEIGHTS, 6)
    result = attack(victim).run(TEXT)
    assert result.marked == "[alpha -> a1] [beta -> b1] gamma delta"
    assert result.queries == len(victim.asked) - 1 == 1 + 4 + 3 + 2


def test_a_flip_within_the_budget_counts_even_if_the_search_is_cut_short(attack):
    results = [attack(bag_of_words(WEIGHTS, 6), "greedy", query_budget=budget).run(TEXT) for budget in (2, 3)]
    assert [(result.outcome, result.queries) for result in results] == [("failed", 2), ("successful", 3)]


def test_the_deadline_ends_a_search(attack, monkeypatch):
    victim = bag_of_words(WEIGHTS, 9.5)
    monkeypatch.setattr(time, "perf_counter", lambda: len(victim.asked))
    assert attack(victim, deadline=100).run(TEXT).outcome == "successful"
    result = attack(victim, deadline=3).run(TEXT)
    assert (result.outcome, result.queries) == ("failed", 5)


@pytest.mark.parametrize(("words", "rate", "cap"), [(0, 0.1, 1), (19, 0.1, 1), (20, 0.1, 2), (100, 0.29, 29)])
def test_the_cap_rounds_down_to_no_less_than_one_word(words, rate, cap):
    assert word_cap(words, rate) == cap


@pytest.mark.parametrize("method", ["best-first", "greedy", "de", "ga", "pwws", "importance"])
def test_a_flip_that_needs_one_word_more_than_the_cap_fails(attack, method):
    outcomes = [attack(bag_of_words(WEIGHTS, 8), method, max_rate=rate).run(TEXT).outcome for rate in (0.5, 0.75)]
    assert outcomes == ["failed", "successful"]


@pytest.mark.parametrize("method", ["best-first", "greedy", "de", "ga", "pwws", "importance"])
def test_a_targeted_attack_passes_over_an_easier_class(attack, method):
    def classify(texts):
        return [[2, 6 * ("a1" in text), 1.2 * ("g1" in text) + 1.2 * ("d1" in text)] for text in texts]

    victim = FunctionVictim(classify, ["x", "y", "z"])
    assert attack(victim, method).run(TEXT).class_after == "y"
    result = attack(victim, method, target="z").run(TEXT)
    assert (result.class_after, swapped(result).keys() - {"beta"}) == ("z", {"gamma", "delta"})


def test_a_flip_that_only_the_short_cut_sees_is_no_success(attack):
    class Flattering(Probe):
        def variants(self, variants):
            return np.tile([1.0, 0.0], (len(variants), 1))

    victim = bag_of_words({}, 1)
    victim.probe = lambda text: Flattering(victim, text)
    assert attack(victim).run(TEXT).outcome == "failed"


class OneWordAtATime(TextConstraint):
    against_original = False

    def allows(self, reference, variant):
        return sum(old != new for old, new in zip(reference.words, variant.words, strict=True)) <= 1


class OneWordInAll(OneWordAtATime):
    against_original = True


@pytest.mark.parametrize(("method", "budget"), [("best-first", None), ("best-first", 16), ("hard-label", None)])
def test_a_constraint_compares_with_the_previous_step_or_with_the_original(attack, method, budget):
    for name, outcome in (("OneWordAtATime", "successful"), ("OneWordInAll", "failed")):
        made = attack(bag_of_words(WEIGHTS, 6), method, constraints=[f"{__name__}:{name}"], query_budget=budget)
        assert made.run(TEXT).outcome == outcome


@pytest.mark.parametrize(("confidence", "edits"), [(None, 1), (0.9, 2), (0.99, 3), (0.999, 0)])
def test_a_least_confidence_asks_for_more_than_the_bare_flip(attack, confidence, edits):
    result = attack(bag_of_words(WEIGHTS, 3.9), min_confidence=confidence).run(TEXT)
    assert len(result.edits) == edits
    assert result.confidence_after >= (confidence or 0.5) or not edits


@pytest.mark.parametrize("target", [None, 2])
def test_the_confidence_is_the_new_class_s_share_among_all_the_classes(target):
    logits = np.log([[0.1, 0.25, 0.65], [0.1, 0.35, 0.55], [0.65, 0.1, 0.25], [np.nan] * 3])
    assert (Goal(0, target, 0.6).margin(logits) < 0).tolist() == [True, False, False, False]


def test_the_candidates_are_the_single_edits_that_the_recipe_allows(tmp_path):
    victim, text = bag_of_words({}), "It is really a good film, not a dull one."
    table = table_file(tmp_path, {"good": ["decent", "never", "unexceptionable"], "is": ["be"]})
    recipe = Recipe(
        "best-first", "loose", table, edits="deletions,synonyms", constraints=["negations", "edit-distance=7"]
    )
    assert Attack(victim, recipe).candidates(text) == [(6, 13, "really ", ""), (15, 19, "good", "decent")]
    assert not victim.asked


def test_the_field_names_of_a_pair_are_never_edited(attack):
    victim = bag_of_words(WEIGHTS, 0.5)
    assert swapped(attack(victim).run("Alpha: gamma\nBeta: delta")) == {"gamma": "g1"}
    assert swapped(attack(victim).run("Alpha: gamma")) == {"Alpha": "A1"}


def test_the_papers_three_methods_share_enough_flips_on_the_sample_for_the_demo(cnn, reviews):
    attacks = [Attack(cnn, Recipe(method)) for method in ("greedy", "global", "cv")]
    assert sum(all(attack.run(*review).edits for attack in attacks) for review in reviews) >= 30
