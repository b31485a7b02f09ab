import unicodedata
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from attacks.engine.candidates.fillers import Deletions, Insertions
from attacks.engine.candidates.look_alikes import LookAlikes
from attacks.engine.candidates.rewrites import Rewrites, rewrite
from attacks.engine.candidates.typos import RandomTypos, Typos
from attacks.engine.text.edits import apply_edits
from attacks.engine.text.english import tagger
from attacks.engine.text.rephrasing import delete, insert
from attacks.engine.text.spans import SplitText
from attacks.engine.text.words import split_words
from tests.attacks.engine.tiny_models import use_tiny_rewriter

words = st.text(ascii_lowercase + "é", min_size=1, max_size=12) | st.sampled_from(["bad", "form", "believe", "silly"])


def variants(source, string):
    return [apply_edits(string, [edit]) for edit in source.edits(SplitText(string))]


@given(words, st.sampled_from([Typos(), RandomTypos(), LookAlikes()]))
def test_a_respelling_is_one_word_and_one_slip_away(word, source):
    for spelling in source.spellings(word):
        assert split_words(spelling) == [spelling]
        assert OSA.distance(word, spelling) == 1


@given(words)
def test_a_typo_keeps_the_first_letter_and_is_no_other_word(word):
    assert all(typo[0] == word[0] and not tagger().knows(typo) for typo in Typos().spellings(word))


def test_typos_begin_with_the_mistake_that_people_make_by_ear():
    assert [Typos().spellings(word)[0] for word in ("achieve", "forceful")] == ["acheive", "forcefull"]


def test_random_typos_reach_numbers_and_contractions_and_leave_them_one_word():
    found = RandomTypos().candidates(SplitText("It's 10 o'clock"), range(3))
    assert all(found.values())
    assert len(found) == 3
    assert all(split_words(typo) == [typo] for typos in found.values() for typo in typos)


def test_a_look_alike_takes_the_case_of_its_word_and_mixed_case_is_left_alone():
    text = SplitText("Ace McCoy")
    ((at, spellings),) = LookAlikes().candidates(text, [0, 1]).items()
    assert "CYRILLIC CAPITAL LETTER A" in {unicodedata.name(text.cased(at, spelling)[0]) for spelling in spellings}


@pytest.mark.parametrize(
    ("string", "position", "expected"),
    [
        ("It is an odd film.", 3, "It is a really odd film."),
        ("An odd film.", 1, "A really odd film."),
        ("Good fun.", 0, "Really good fun."),
        ("I laughed.", 0, "Really I laughed."),
        ("AN ODD FILM", 1, "A REALLY ODD FILM"),
    ],
)
def test_an_insertion_keeps_case_and_articles_right(string, position, expected):
    assert apply_edits(string, [insert(SplitText(string), position, "really")]) == expected


@pytest.mark.parametrize(
    ("string", "position", "expected"),
    [
        ("It is a very odd film.", 3, "It is an odd film."),
        ("Very good fun.", 0, "Good fun."),
        ("Oh. Honestly, it works.", 1, "Oh. It works."),
        ("Honestly, I laughed.", 0, "I laughed."),
        ("It works really.", 2, "It works."),
        ("A VERY ODD FILM", 1, "AN ODD FILM"),
    ],
)
def test_a_deletion_keeps_spacing_case_and_articles_right(string, position, expected):
    assert apply_edits(string, [delete(SplitText(string), position)]) == expected


def test_fillers_come_and_go_where_they_add_no_fact():
    assert {
        "We truly liked it. It is good.",
        "We liked it. Frankly, it is good.",
        "We liked it. It is really good.",
    } < set(variants(Insertions(), "We liked it. It is good."))
    assert variants(Deletions(), "I think that it's very bad, and I know that we really tried.") == [
        "I think that it's bad, and I know that we really tried.",
        "I think that it's very bad, and I know we really tried.",
        "I think that it's very bad, and I know that we tried.",
    ]


@pytest.mark.parametrize("string", ["It is not very good.", "The very best.", "Not quite.", "Thanks very much."])
def test_a_filler_that_bears_meaning_stays(string):
    assert variants(Deletions(), string) == []


@pytest.mark.parametrize("string", ["So it is good?", "It is not good.", "It is really good."])
def test_no_filler_goes_into_a_question_a_negation_or_beside_another(string):
    assert variants(Insertions(), string) == []


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        ("It is a dull film.", ("an awful", "a dull")),
        ("It is an dull film", ("an awful", "a dull")),
        ("This is an awful film", ("it", "this")),
        ("I find it an awful film", ("it is", "I find it")),
        ("It is an awful, dull film", ("awful film", "awful, dull film")),
        ("It is an awful film!", None),
        ("Sure! Here it is: a bad film", None),
        ("", None),
    ],
)
def test_a_rewrite_spans_only_the_words_that_differ(proposal, expected):
    edit = rewrite(SplitText("Well, it is an awful film."), range(1, 6), SplitText(proposal))
    assert (edit and edit[2:]) == expected


def test_a_rewrite_needs_the_judge_s_consent(monkeypatch, tmp_path):
    use_tiny_rewriter(monkeypatch, tmp_path, {"the cast is good": "the cast is fine"}, {"we liked the end": "we left"})
    assert variants(Rewrites(), "The cast is good, we liked the end.") == ["The cast is fine, we liked the end."]
