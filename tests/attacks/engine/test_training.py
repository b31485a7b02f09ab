import csv
import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.text.words import digest
from attacks.engine.victims.cnn.training import split, train_cnn
from attacks.errors import InputError
from tests.attacks.engine.toys import vector_file

TOPICS = {"food": "soup", "sport": "goal", "weather": "rain"}
TEXTS = [f"item {number} is about {word}" for word in TOPICS.values() for number in range(100)]
LABELS = [label for label in TOPICS for _ in range(100)]


def test_it_learns_any_number_of_classes_and_remembers_its_training_texts():
    reports = []
    cnn = train_cnn(TEXTS, LABELS, progress=lambda *report: reports.append(report))
    assert (cnn.labels, cnn.accuracy) == (list(TOPICS), 1)
    assert sum(cnn.trained_on(digest(text)) for text in TEXTS) == 240
    assert reports == [(step, 20) for step in range(1, 21)]


def test_the_seed_decides_the_model():
    first, again, other = (train_cnn(TEXTS, LABELS, epochs=1, seed=seed).to_bytes() for seed in (1, 1, 2))
    assert first == again != other


def test_training_starts_from_the_given_vectors(tmp_path):
    cnn = train_cnn(TEXTS, LABELS, epochs=1, vectors=vector_file(tmp_path, {"soup": [3, -2, 1], "rain": [0, 1, 0]}))
    np.testing.assert_allclose(cnn.embed(["soup"]), [[3, -2, 1]], atol=0.02)


@given(st.lists(st.integers(0, 30), min_size=20, max_size=60))
def test_copies_of_a_text_never_straddle_the_split(copies):
    digests = np.array([*copies, *range(100, 400)])
    training, held_out = split(digests, np.random.default_rng(0))
    assert sorted([*training, *held_out]) == list(range(len(digests)))
    assert set(digests[training]).isdisjoint(digests[held_out])


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        (["a", "b"], ["x", "x"], "have 1"),
        (["a", "b"], ["x", "y"], "leaves none"),
        (list("!?.,;"), list("xyxyx"), "no words"),
    ],
)
def test_data_that_cannot_be_learnt_is_refused(texts, labels, cause):
    with pytest.raises(InputError, match=cause):
        train_cnn(texts, labels)


def test_the_bundled_model_has_the_default_split_of_imdb_and_about_its_stated_accuracy(cnn, shared_data):
    with gzip.open(shared_data / "imdb" / "train.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    digests = np.array([digest(row["text"]) for row in rows])
    training, held_out = split(digests, np.random.default_rng(0))
    assert (len(training), len(held_out)) == (20_000, 5_000)
    assert cnn.training_digests == set(digests[training].tolist())
    some = [rows[index] for index in held_out[::10]]
    predicted = cnn.predict([row["text"] for row in some]).argmax(axis=1)
    right = [cnn.labels[number] == row["label"] for number, row in zip(predicted, some, strict=True)]
    assert np.mean(right) == pytest.approx(cnn.accuracy, abs=0.03)
