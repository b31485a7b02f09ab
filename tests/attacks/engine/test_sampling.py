import numpy as np
import pytest

from attacks.engine.sampling import draw_sample
from attacks.engine.victims.function import FunctionVictim
from attacks.errors import InputError

# A text is the number of the class that the victim will give it. Every fifth is wrongly labelled.
TEXTS = [str(index // 200) for index in range(400)]
LABELS = [["neg", "pos"][(index // 200 + (index % 5 == 0)) % 2] for index in range(400)]


def victim_of(labels=("neg", "pos")):
    def classify(texts):
        if "poison" in texts:
            raise RuntimeError
        return np.eye(len(labels))[[int(text) if text.isdigit() else 0 for text in texts]]

    return FunctionVictim(classify, labels)


def draw(victim=None, texts=TEXTS, labels=LABELS, **options):
    return draw_sample(victim or victim_of(), range(len(texts)), labels, lambda at: [texts[i] for i in at], **options)


@pytest.mark.parametrize("count", [1, 10, 120])
def test_the_sample_ends_at_the_last_correct_text_wanted(count):
    indices = draw(count=count).indices
    assert sum(index % 5 != 0 for index in indices) == count
    assert indices[-1] % 5 != 0
    assert indices == draw().indices[: len(indices)]


def test_the_seed_shuffles_across_classes():
    assert draw(count=20, seed=1) == draw(count=20, seed=1) != draw(count=20, seed=2)
    assert {LABELS[index] for index in draw(count=20).indices} == {"neg", "pos"}


def test_training_texts_are_left_out_unless_asked_for():
    victim = victim_of()
    victim.trained_on = lambda digest: digest % 2 == 0
    sample = draw(victim)
    assert (sorted(sample.indices), sample.training_texts_left_out) == (list(range(1, 400, 2)), 200)
    assert len(draw(victim, include_training_texts=True).indices) == 400
    victim.trained_on = lambda digest: True
    with pytest.raises(InputError, match="trained on every one"):
        draw(victim)


def test_a_targeted_run_leaves_out_the_target_class():
    assert {LABELS[index] for index in draw(count=90, target="Positive").indices} == {"neg"}


def test_a_text_that_breaks_the_victim_stays_in_the_sample_and_is_not_counted():
    first = next(index for index in draw().indices if index % 5)
    indices = draw(texts=[*TEXTS[:first], "poison", *TEXTS[first + 1 :]], count=10).indices
    assert first in indices
    assert indices == draw(count=11).indices


def test_a_victim_that_fails_on_most_texts_is_refused_with_its_error():
    with pytest.raises(InputError, match="failed on 50 of the first 50 texts: RuntimeError"):
        draw(texts=["poison"] * 400, count=5)


def test_texts_without_labels_all_count_as_correct():
    sample = draw(labels=[""] * 400, count=7)
    assert (len(sample.indices), sample.class_map) == (7, {})


def test_texts_without_labels_are_left_out_where_others_have_them():
    assert sorted(draw(labels=[*LABELS[:390], *[""] * 10]).indices) == list(range(390))


def test_swapped_labels_are_refused_even_for_a_small_run():
    with pytest.raises(InputError, match="labels look swapped"):
        draw(victim_of(["pos", "neg"]), count=1)


def test_two_swapped_classes_among_four_are_noticed():
    texts = [str(index % 4) for index in range(400)]
    with pytest.raises(InputError, match="labels look swapped"):
        draw(victim_of("abcd"), texts, ["abdc"[index % 4] for index in range(400)])


def test_a_victim_that_is_merely_bad_is_not_refused():
    assert draw(texts=["0"] * 400, count=5).indices
    assert draw(texts=[str(index % 2) for index in range(400)], count=5).indices


@pytest.mark.parametrize("classes", [("negative", "neutral", "positive"), ("LABEL_0", "LABEL_1", "LABEL_2")])
@pytest.mark.parametrize("labels", ["01", "12"])
def test_neither_of_two_numbered_labels_is_taken_for_the_middle_of_three_classes(classes, labels):
    victim, data = victim_of(classes), {"texts": ["0", "2"] * 200, "labels": list(labels) * 200}
    with pytest.raises(InputError, match=r"numbers look wrong.*--class-map"):
        draw(victim, **data, count=5)
    ends = dict(zip(labels, classes[::2], strict=True))
    assert draw(victim, **data, count=5, class_map=ends).class_map == ends


def test_a_named_label_keeps_its_class_though_the_victim_mostly_calls_it_neutral():
    sample = draw(victim_of(["neg", "neutral", "pos"]), ["0", "1"] * 200, ["neg", "pos"] * 200)
    assert sample.class_map == {"neg": "neg", "pos": "pos"}
