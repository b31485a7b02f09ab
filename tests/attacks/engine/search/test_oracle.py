"""A researcher's own method, and own source of edits."""

import pytest

from attacks.engine.attack import Attack
from attacks.engine.candidates import EditSource, Respelling
from attacks.engine.recipes import Recipe
from attacks.engine.text.edits import Edit
from attacks.engine.text.rephrasing import replace
from attacks.engine.text.spans import SplitText
from attacks.engine.victims.function import FunctionVictim
from attacks.errors import InputError
from tests.attacks.engine.toys import bag_of_words, table_file

TEXT = "We saw a good film with Anna, not a bad one.<br />So it goes."
GOOD = Edit(9, 13, "good", "awful")
ANSWER = []


def at_random(text, oracle, tries=50):
    for _ in range(tries):
        edits = []
        for number in oracle.rng.permutation(len(oracle.candidates))[: oracle.cap]:
            if oracle.allows([*edits, oracle.candidates[number]]):
                edits.append(oracle.candidates[number])
        if oracle.margins([edits])[0] < 0:
            return edits
    return None


def told(text, oracle):
    return ANSWER


told.needs = "labels"


def endless(text, oracle):
    while True:
        oracle.margins([[edit] for edit in oracle.candidates])


class Shouts(EditSource):
    def edits(self, text):
        return (replace(text, at, at + 1, word.upper()) for at, word in enumerate(text.words))


class Backwards(Respelling):
    def spellings(self, word):
        return [word[::-1]] if word != word[::-1] else []


def any_change():
    return FunctionVictim(lambda texts: ["same" if text == TEXT else "other" for text in texts], ["same", "other"])


def own(word, new):
    start = TEXT.index(word)
    return Edit(start, start + len(word), word, new)


@pytest.mark.parametrize(
    ("edits", "outcome"),
    [
        ([own("good film", "fine movie")], "successful"),
        ([own("oo", "0"), own("d f", "d  f")], "successful"),
        ([], "failed"),
        ([own("good", "good")], "failed"),
        ([own("saw a good film", "watched one fine movie")], "failed"),  # over the cap
        ([own("Anna", "Eve")], "failed"),
        ([own("not ", "")], "failed"),
        ([own("good", "never good")], "failed"),
        ([own("with", "and")], "failed"),
        ([own("<br />", " ")], "failed"),
        ([own("good film", "x"), own("film", "y")], "failed"),
        ([Edit(0, 2, "They", "You")], "error"),
    ],
)
def test_what_a_method_returns_is_held_to_the_rules(edits, outcome):
    ANSWER[:] = edits
    assert Attack(any_change(), Recipe(f"{__name__}:told", max_rate=0.25)).run(TEXT).outcome == outcome


def test_a_method_s_word_is_not_taken_for_a_flip():
    ANSWER[:] = [GOOD]
    assert Attack(bag_of_words({}, 1), Recipe(f"{__name__}:told")).run(TEXT).outcome == "failed"


def test_the_budget_ends_a_method_and_its_best_flip_is_kept_with_the_article_repaired(tmp_path):
    table = table_file(tmp_path, {"good": ["fine", "awful"]})
    recipe = Recipe(f"{__name__}:endless", "loose", table, 0.25, query_budget=9, constraints=["articles"])
    result = Attack(bag_of_words({"awful": -2}, 1), recipe).run(TEXT)
    assert (result.queries, result.edits) == (9, [Edit(7, 8, "a", "an"), GOOD])


def test_a_method_needs_scores_unless_it_says_otherwise():
    with pytest.raises(InputError, match="needs scores"):
        Attack(any_change(), Recipe(f"{__name__}:at_random"))


@pytest.mark.parametrize(("source", "good"), [("Shouts", "GOOD"), ("Backwards", "doog")])
def test_a_source_s_edits_spare_the_protected_words(source, good):
    edits = Attack(any_change(), Recipe("hybrid", edits=f"{__name__}:{source}")).candidates(TEXT)
    assert own("good", good) in edits
    assert {"Anna", "not", "with"}.isdisjoint(edit.old for edit in edits)


def test_an_edit_that_joins_words_counts_against_both():
    text = SplitText("a good film")
    assert text.widened(Edit(6, 7, " ", "")) == Edit(2, 11, "good film", "goodfilm")
    assert text.widened(Edit(6, 7, " ", ", ")) == Edit(6, 7, " ", ", ")
