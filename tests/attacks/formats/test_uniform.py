import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import TreebankWordTokenizer, WordPunctTokenizer

from attacks.formats.uniform import TextForm, named_fields

PIECES = [
    "Good",
    "café",
    "don't",
    "It's",
    "cannot",
    "gonna",
    "3.5",
    "well-made",
    "U.S.",
    "(so)",
    '"so"',
    "$5",
    "!",
    "...",
]
PIECES += ["Fine,", "end.", "<br /><br />", "&amp;", "’twas", "  "]
TOOLS = {
    "word and punctuation": lambda text: " ".join(WordPunctTokenizer().tokenize(text)),
    "treebank": lambda text: " ".join(TreebankWordTokenizer().tokenize(text)),
    "closed up": lambda text: re.sub(r" +([.,!])", r"\1", text),
}


def one_form(text):
    return TextForm(lowercased=True, respaced=True).apply(text)


@pytest.mark.parametrize("tool", TOOLS)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(" ".join))
def test_a_tools_output_and_its_input_have_one_form(tool, text):
    assert one_form(TOOLS[tool](text).lower()) == one_form(text)


def test_the_form_reads_naturally():
    assert (
        one_form("It 's ( almost ) 3 . 5 hours , is n't it ? < br / > Yes") == "it's (almost) 3.5 hours, isn't it? yes"
    )


def test_homoglyphs_and_invisible_characters_survive():
    text = "gоo\u200bd fi\u00adlm ⅼ𝘪ke e\u0301\u202e\u2060\ufeffx\x08"
    assert one_form(text) == text


def test_only_what_was_asked_for_changes():
    assert TextForm(lowercased=False, respaced=False).apply("A  Film , too") == "A  Film , too"
    assert TextForm(lowercased=True, respaced=False).apply("A  Film , too") == "a  film , too"
    assert TextForm(lowercased=False, respaced=True).apply("A  Film , too") == "A Film, too"


def test_a_tag_that_an_attack_has_edited_is_still_a_line_break():
    assert TextForm(lowercased=False, respaced=False).apply("One.<b r /><rb />Two.") == "One.\nTwo."


def test_a_pair_keeps_its_fields():
    assert named_fields(one_form("Premise: A , b\nHypothesis: C")) == [("premise", "a, b"), ("hypothesis", "c")]
    assert named_fields("Warning: one line") == named_fields("Warning: a\nsecond line") == []
