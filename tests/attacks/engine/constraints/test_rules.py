"""The constraints that need no model."""

import pytest

from attacks.engine.attack import Attack
from attacks.engine.constraints import grammar, meaning, position
from attacks.engine.recipes import Recipe
from attacks.engine.text.english import article_for
from attacks.engine.text.spans import SplitText
from tests.attacks.engine.toys import bag_of_words, swapped, table_file, vector_file


@pytest.mark.parametrize(
    ("constraint", "string", "left"),
    [
        (position.ProtectStopWords, "It’s the best of films", "best films"),
        (position.ProtectNegations, "never dull, hardly slow, isn't bad", "dull slow bad"),
        (position.ProtectNames, 'Good acting by Rose Hill in "Brief". Great Expectations won', "Good acting by in won"),
        (position.ProtectNames, "GOOD ACTING BY JOHN", "GOOD ACTING BY"),
        (position.ProtectNames, "good acting by john at NASA", "good acting by at"),
        (position.ProtectLiterals, "see https://a.org/good/film or me@great.net now", "see or now"),
        (position.ProtectLiterals, "two well-made 1980s films - 7 stars<br />fine", "films stars fine"),
        (position.ProtectLiterals, "clich&eacute; won&#39;t &quot;win&quot; &amp; lose", "win lose"),
    ],
)
def test_protected_words_are_not_editable(constraint, string, left):
    text = SplitText(string)
    assert [text.written[at] for at in constraint().editable(text, range(len(text)))] == left.split()


@pytest.mark.parametrize(
    ("constraint", "string", "offered", "kept"),
    [
        (grammar.SamePartOfSpeech, "we saw two films", "movies movie quickly took", "movies movie"),
        (grammar.SameInflection, "we saw two films", "movies movie quickly took", "movies"),
        (grammar.SameInflection, "i really loved", "adored adores adoring took", "adored took"),
        (grammar.SameInflection, "it is the worst", "poorest poorer poor", "poorest"),
        (meaning.NoAntonyms, "it is superb", "bad awful excellent", "excellent"),
        (meaning.NoAntonyms, "he loves", "hates adores", "adores"),
        (position.ProtectNegations, "it is somewhat", "hardly rather", "rather"),
    ],
)
def test_only_fitting_swaps_of_the_last_word_are_kept(constraint, string, offered, kept):
    text = SplitText(string)
    assert constraint().filter(text, {len(text) - 1: offered.split()}) == {len(text) - 1: kept.split()}


@pytest.mark.parametrize(
    ("article", "words"),
    [("an", "awful honest hour unusual uninspired onerous ugly utter"), ("a", "horrid unique usual european one")],
)
def test_the_article_follows_the_sound(article, words):
    assert set(map(article_for, words.split())) == {article}


@pytest.mark.parametrize(
    ("string", "expected"),
    [
        ("It is a bad film", "It is an awful film"),
        ("A bad film it is", "An awful film it is"),
        ("IT IS A BAD FILM", "IT IS AN AWFUL FILM"),
        ('It is a "bad" film', 'It is an "awful" film'),
        ("AN EXCELLENT FILM IT IS", "A SUPERB FILM IT IS"),
        ("An excellent film it is", "A superb film it is"),
        ("Is the plan A bad", "Is the plan A awful"),
    ],
)
def test_an_article_is_repaired_in_its_own_case(tmp_path, string, expected):
    recipe = Recipe(lexicon=table_file(tmp_path, {"bad": ["awful"], "excellent": ["superb"]}), max_rate=0.4)
    assert Attack(bag_of_words({"awful": -2, "superb": -2}, 1), recipe).run(string).adversarial == expected


def test_the_last_query_of_a_budget_is_not_lost_to_a_swap_that_needs_a_repair(tmp_path):
    recipe = Recipe(lexicon=table_file(tmp_path, {"bad": ["awful", "poor"]}), max_rate=0.4, query_budget=2)
    assert swapped(Attack(bag_of_words({"poor": -2}, 1), recipe).run("It is a bad film")) == {"bad": "poor"}


def test_a_repaired_article_counts_towards_the_cap(tmp_path):
    recipe = Recipe(lexicon=table_file(tmp_path, {"bad": ["awful"]}), max_rate=0.2)
    assert Attack(bag_of_words({"awful": -2}, 1), recipe).run("It is a bad film").outcome == "failed"


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("max-words=2", {"cat": "elephant", "dog": "dot"}),
        ("max-words=1", {}),
        ("edit-distance=2", {"cat": "cap", "dog": "dot"}),
        ("edit-distance=1", {}),
    ],
)
def test_limits_on_overlap_turn_the_search_to_what_they_allow(tmp_path, constraint, expected):
    lexicon = table_file(tmp_path, {"cat": ["elephant", "cap"], "dog": ["dot"]})
    attack = Attack(
        bag_of_words({"elephant": -3, "cap": -2, "dot": -2}, 3.5),
        Recipe("greedy", "loose", lexicon, 1, constraints=[constraint]),
    )
    assert swapped(attack.run("cat dog")) == expected


@pytest.mark.parametrize(("cosine", "word"), [(0, "far"), (0.9, "near")])
def test_embedding_distance_uses_the_lexicons_vectors(tmp_path, cosine, word):
    lexicon = vector_file(tmp_path, {"word": [1, 0], "near": [2, 0.1], "far": [1, 1]})
    recipe = Recipe(preset="loose", lexicon=lexicon, constraints=[f"embedding-distance={cosine}"])
    assert Attack(bag_of_words({"near": -2, "far": -3}, 1), recipe).run("word").adversarial == word
