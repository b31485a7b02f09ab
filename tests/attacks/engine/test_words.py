import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.metrics.intervals import wilson
from attacks.engine.metrics.placement import edit_metrics
from attacks.engine.text.edits import Edit, apply_edits, find_edits
from attacks.engine.text.words import count_words, digest, fold, readable, split_words, word_spans

ASCII = ["a", "Bc", "7", "'", " ", "_", "-", ".", "\n", "<br />", "<i>", "<", ">", "&amp;", "&", ";"]
ascii_texts = st.lists(st.sampled_from(ASCII)).map("".join)
texts = ascii_texts | st.lists(st.sampled_from([*ASCII, "é", "e\u0301", "’", "😀", "İ"])).map("".join) | st.text()


@given(texts)
def test_spans_words_and_counts_agree(text):
    assert split_words(text) == [fold(text[start:end]) for start, end in word_spans(text)]
    assert count_words(text) == len(word_spans(text))


def test_markup_holds_no_words_and_an_apostrophe_or_accent_splits_none():
    assert split_words("It’s a<br /><br />cafe\u0301s &amp; 'bar' <3") == ["it's", "a", "cafés", "bar", "3"]


def test_people_see_line_breaks_and_no_markup():
    assert readable("One.<br /><BR/> <i>Two</i> &amp; a <b and c> d") == "One.\nTwo & a <b and c> d"


def test_a_digest_ignores_what_other_tools_change_and_nothing_else():
    text = "Café noir—it's GOOD.<br />Really"
    assert digest(text) == digest(unicodedata.normalize("NFD", "café noir , it ’s good really"))
    assert len({digest(other) for other in (text, "Cafe noir it's good really", "!!", "??", "")}) == 5


@given(texts, texts)
def test_found_edits_turn_the_original_into_the_variant(original, variant):
    edits = find_edits(original, variant)
    assert apply_edits(original, edits) == variant
    assert all(original[edit.start : edit.end] == edit.old for edit in edits)


@pytest.mark.parametrize(
    ("original", "variant", "found"),
    [
        ("The film drags.", "Frankly, the film drags.", [("The", "Frankly, the")]),
        ("Really the end.", "The end.", [("Really the", "The")]),
        ("A Good film", "a good film", [("A", "a"), ("Good", "good")]),
    ],
)
def test_a_change_of_case_belongs_to_the_edit_that_caused_it(original, variant, found):
    assert [(edit.old, edit.new) for edit in find_edits(original, variant)] == found


def test_edit_metrics_count_positions_from_one():
    metrics = edit_metrics("a b c d e f g h", [Edit(0, 1, "a", "x"), Edit(4, 5, "c", "y")])
    assert metrics == (8, [1, 3], 0.25, 0.5, 0.5)


def test_wilson_gives_the_textbook_interval():
    assert wilson(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)


def test_what_stands_in_an_escaped_tag_is_no_word():
    text = '&lt;strong&gt;Opinion&lt;/strong&gt; on &lt;A HREF="/b?c=1&amp;d"&gt;one firm&lt;/A&gt; if a &lt; b'
    words = ["Opinion", "on", "one", "firm", "if", "a", "b"]
    assert [text[start:end] for start, end in word_spans(text)] == words
    assert count_words(text) == len(split_words(text)) == count_words(readable(text)) == len(words)
