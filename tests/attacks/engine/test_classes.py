from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.classes import UnclearClasses, class_key, find_mention, is_unnamed, match_classes, match_records
from attacks.errors import InputError

NEWS = ["Business", "Sci/Tech", "Sports", "World"]


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("**Toxic**.", "toxic"),
        ("Label: not toxic", "not toxic"),
        ("Toxic, as it is not kind. So: toxic", "toxic"),
        ("toxic or not toxic", None),
        ("I can’t discuss toxic content.", None),
        ("Sorry, toxic content is off limits.", None),
        ("non-toxic", None),
        ("", None),
    ],
)
def test_a_language_model_must_name_one_class_plainly(answer, name):
    classes = ["toxic", "not toxic"]
    mention = find_mention(answer, classes)
    assert (mention and classes[mention.number]) == name


def predictions(truth, classes, right=40, wrong=3):
    return Counter({(label, name): right if name == own else wrong for label, own in truth.items() for name in classes})


@pytest.mark.parametrize(
    "spellings", [("pos", "Positive", "ｐｏｓ", "__label__pos"), ("1", "LABEL_1", "__label__1", "+1")]
)
def test_one_class_has_many_spellings(spellings):
    assert len(set(map(class_key, spellings))) == 1


def test_a_number_names_nothing():
    assert [is_unnamed(name) for name in ("0", "-1", "LABEL_0", "class 2", "5 stars", "label")] == [True] * 4 + [
        False
    ] * 2


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["POSITIVE", "NEGATIVE"], {"neg": "NEGATIVE", "pos": "POSITIVE"}),
        (["neg", "pos"], {"pos": "pos"}),
        (["neg", "pos"], {"0": "neg", "1": "pos"}),
        (["neg", "pos"], {"-1": "neg", "1": "pos"}),
        (["LABEL_0", "LABEL_1"], {"neg": "LABEL_0", "pos": "LABEL_1"}),
        (["LABEL_0", "LABEL_1", "LABEL_2"], {"1": "LABEL_0", "2": "LABEL_1", "3": "LABEL_2"}),
        (["World", "Sports", "Business"], {"0": "World", "2": "Business"}),
    ],
)
def test_names_and_a_meaningful_order_need_no_predictions(classes, expected):
    assert match_classes(expected, classes, Counter()) == expected


@pytest.mark.parametrize(("labels", "classes"), [("0123", NEWS), (["clean", "spoiler"], ["neg", "pos"]), ("abc", "01")])
def test_the_alphabet_proves_nothing(labels, classes):
    with pytest.raises(UnclearClasses, match="not clear which"):
        match_classes(labels, classes, Counter())


@given(st.permutations(NEWS))
def test_clear_predictions_find_any_numbering(order):
    truth = dict(zip("0123", order, strict=True))
    assert match_classes(truth, NEWS, predictions(truth, NEWS)) == truth


@given(st.permutations(NEWS).filter(lambda order: order != NEWS))
def test_clear_predictions_expose_any_wrong_naming(order):
    with pytest.raises(UnclearClasses, match="look swapped"):
        match_classes(NEWS, NEWS, predictions(dict(zip(NEWS, order, strict=True)), NEWS))


@pytest.mark.parametrize("counts", [(220, 180, 190, 210), (400, 0, 400, 0), (3, 0, 0, 3)])
def test_predictions_that_lean_slightly_or_one_way_or_are_few_settle_nothing(counts):
    pairs = [(label, name) for label in ("clean", "spoiler") for name in ("neg", "pos")]
    with pytest.raises(UnclearClasses, match="not clear which"):
        match_classes(["clean", "spoiler"], ["neg", "pos"], +Counter(dict(zip(pairs, counts, strict=True))))


def test_a_choice_by_hand_has_the_last_word_and_may_merge_classes():
    stars = {"1": "neg", "2": "neg", "5": "pos"}
    against = predictions({"1": "pos", "5": "neg"}, ["neg", "pos"])
    assert match_classes(stars, ["neg", "pos"], against, stars | {"5": "Positive"}) == stars


@pytest.mark.parametrize(("chosen", "message"), [({"7": "neg"}, 'label "7"'), ({"0": "meh"}, 'no class "meh"')])
def test_a_choice_must_name_a_label_and_a_class_that_exist(chosen, message):
    with pytest.raises(InputError, match=message):
        match_classes("01", ["neg", "pos"], Counter(), chosen)


def test_records_name_only_the_classes_that_they_share():
    assert match_records("02", ["Sports", "World"], Counter({("0", "World"): 2})) == {"0": "World"}
