import numpy as np
import pytest
import transformers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from attacks.engine.gives import Gives
from attacks.engine.victims import load_victim
from attacks.engine.victims.base import winners
from attacks.errors import InputError
from tests.attacks.engine.tiny_models import tiny_classifier

TEXTS, LABELS = ["a good film", "a bad film", "an odd film"], ["pos", "neg", "odd"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("kind", "gives"),
    [(LogisticRegression, Gives.SCORES), (LinearSVC, Gives.SCORES), (DecisionTreeClassifier, Gives.LABELS)],
)
def test_a_scikit_learn_pipeline_is_a_victim_as_it_is(kind, gives, classes):
    model = make_pipeline(CountVectorizer(), kind()).fit(TEXTS[:classes], LABELS[:classes])
    victim = load_victim(model)
    assert victim.gives is gives
    assert [victim.labels[number] for number in winners(victim.logits(TEXTS[:classes]))] == LABELS[:classes]


def test_an_unfitted_pipeline_is_refused():
    with pytest.raises(InputError, match="not been fitted"):
        load_victim(make_pipeline(CountVectorizer(), LogisticRegression()))


def test_a_hugging_face_pipeline_is_a_victim_as_it_is_even_for_long_texts(tmp_path):
    folder = str(tiny_classifier(tmp_path, TEXTS, LABELS, 16))
    victim, texts = load_victim(transformers.pipeline("text-classification", folder)), [*TEXTS, "a good film " * 50]
    np.testing.assert_allclose(victim.predict(texts), load_victim(folder).predict(texts), atol=1e-5)
