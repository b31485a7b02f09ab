import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.text.edits import Edit, find_edits, pieces
from attacks.engine.text.moves import real_changes


def lit(original, variant):
    changed = [piece for piece in real_changes(original, find_edits(original, variant)) if piece.changed]
    return [" ".join(side).split() for side in ([piece.old for piece in changed], [piece.new for piece in changed])]


def test_a_phrase_that_only_moved_is_not_a_change():
    original = "The camera work is what I liked most about it."
    assert lit(original, "What I enjoyed most about it is the camera work.") == [["liked"], ["enjoyed"]]


@pytest.mark.parametrize(
    ("original", "variant"),
    [
        ("A good plot. A fine cast.", "A fine plot. A nice cast."),  # the same word, but in another sentence
        ("a good plot and all in all a fine cast", "a fine plot and all in all a nice cast"),  # scattered swaps
        ("The dog bit the man.", "The man bit the dog."),  # the order is all that differs
        ("A good, slow film.", "A gOod, sl\u200bow film."),
    ],
)
def test_other_edits_stay_as_they_are(original, variant):
    edits = find_edits(original, variant)
    assert real_changes(original, edits) == list(pieces(original, edits))


def test_an_identical_pair_keeps_its_marks():
    marked = real_changes("A good film", [Edit(2, 6, "good", "good")])
    assert [piece.old for piece in marked if piece.changed] == ["good"]


TEXTS = st.lists(st.sampled_from(["the ", "The ", "cat ", "sat", " ", ". ", ",", "\n"])).map("".join)


@given(TEXTS, TEXTS)
def test_both_texts_stay_whole_and_some_change_shows(original, variant):
    found = real_changes(original, find_edits(original, variant))
    assert ("".join(piece.old for piece in found), "".join(piece.new for piece in found)) == (original, variant)
    assert any(piece.changed for piece in found) == (original != variant)
