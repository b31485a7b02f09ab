import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.candidates.masked_lm import MaskedLmLexicon
from attacks.engine.constraints.context import ContextFilter
from attacks.engine.constraints.sentence import SentenceSimilarity
from attacks.engine.language.masked_lm import MaskedLm
from attacks.engine.text.spans import SplitText, Variant
from attacks.errors import InputError
from tests.attacks.engine.tiny_models import tiny_classifier, use_tiny_helpers

GAPS = [("we eat [MASK] today", "bread"), ("we drink [MASK] today", "tea")]
TEXTS = ["we eat drink bread tea rice milk it today"]


@pytest.fixture(scope="module", autouse=True)
def tiny_model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use_tiny_helpers(patch, tmp_path_factory.mktemp("helper"), TEXTS, GAPS)
        yield


@pytest.mark.parametrize(
    ("string", "kept"),
    [
        ("We eat it today", "bread"),
        ("We drink it today", "tea"),
        ("We <b>drink</b> it<br />today", "tea"),
    ],
)
def test_the_word_that_fits_its_neighbours_is_kept(string, kept):
    assert ContextFilter(1).filter(SplitText(string), {2: ["bread", "tea"]}) == {2: [kept]}


def test_four_of_the_first_eight_are_kept_in_their_order():
    words = ["rice", "milk", "we", "eat", "drink", "today", "it", "bread", "tea"]
    kept = ContextFilter().filter(SplitText("we drink it today"), {0: ["it", "rice"], 2: words})
    assert kept[0] == ["it", "rice"]
    assert len(kept[2]) == 4
    assert kept[2] == [word for word in words[:8] if word in kept[2]]


def test_a_word_of_several_tokens_comes_after_its_stem():
    assert ContextFilter(1).filter(SplitText("we drink it today"), {2: ["teas", "tea"]}) == {2: ["tea"]}


@given(
    st.lists(
        st.sampled_from(
            ["tea ", "it", " ", "[MASK]", "&#91;MASK]", "!" * 900, "é" * 900, "漢" * 50 + " ", "we eat " * 30]
        )
    )
)
def test_every_position_of_any_text_gets_its_own_mask(parts):
    text = SplitText("".join(parts))
    answered = [at for at, _ in MaskedLm(ContextFilter.model).expectations(text, range(len(text)))]
    assert sorted(answered) == list(range(len(text)))


def test_a_crowd_of_symbols_does_not_push_masks_out_of_the_window():
    text = SplitText(("tea" + "!" * 50) * 100)
    assert len(list(MaskedLm(ContextFilter.model).expectations(text, range(100)))) == 100


def test_a_model_is_loaded_once():
    assert MaskedLm(ContextFilter.model).pretrained is MaskedLm(ContextFilter.model).pretrained


def test_a_model_that_cannot_fill_a_mask_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(ContextFilter, "model", str(tiny_classifier(tmp_path, ["a", "b"], ["x", "y"], steps=0)))
    with pytest.raises(InputError, match="lacks weights"):
        ContextFilter()


def test_an_edit_at_the_end_of_a_long_text_weighs_as_much_as_in_a_short_one():
    def cosine(text):
        last = len(text) - 1
        return SentenceSimilarity(0).cosine(Variant(text, {}), Variant(text, {last: "rice"}), last)

    assert cosine(SplitText("we drink tea " * 900)) == cosine(SplitText("we drink tea " * 3)) < 0.9999


def test_the_worst_edit_decides():
    text = SplitText("we drink tea " * 10)
    original, variant = Variant(text, {}), Variant(text, {0: "it", 29: "bread"})
    low, high = sorted(SentenceSimilarity(0).cosine(original, variant, at) for at in variant.changes)
    assert SentenceSimilarity(low).allows(original, variant)
    assert not SentenceSimilarity((low + high) / 2).allows(original, variant)


def test_the_lexicon_offers_what_fits_and_is_alike_but_never_the_old_word(monkeypatch):
    monkeypatch.setattr(MaskedLmLexicon, "min_cosine", -1)
    monkeypatch.setattr(MaskedLmLexicon, "leeway", 1)
    lexicon = MaskedLmLexicon()
    assert lexicon.candidates(SplitText("we drink milk today"), [2]) == {2: ["tea"]}
    assert lexicon.candidates(SplitText("we drink tea today"), [2]) == {2: []}
    lexicon.min_cosine = 0.9999
    assert lexicon.candidates(SplitText("we drink milk today"), [2]) == {2: []}
