import numpy as np
import pytest
import requests

from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.victims import load_victim
from attacks.engine.victims.function import DataGlimpse, FunctionVictim
from attacks.errors import InputError, Unusable


@pytest.mark.parametrize("row", [[0.2, 0.8], [20, 80], [1.0, 1 + np.log(4)], np.log([0.2, 0.8])])
def test_probabilities_percentages_and_logits_are_all_understood(row):
    victim = FunctionVictim(lambda texts: [row] * len(texts))
    assert victim.labels == ["0", "1"]
    np.testing.assert_allclose(victim.predict(["any"]), [[0.2, 0.8]])


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda texts: [0.5] * len(texts), "a column for each class"),
        (lambda texts: [[0.5, 0.5]], "a row for each text"),
        (lambda texts: [[np.nan, 1]] * len(texts), "not a finite number"),
        (lambda texts: texts.lower(), "no attribute 'lower'"),
        ("text", "not callable"),
    ],
)
def test_a_function_of_the_wrong_kind_is_refused_with_the_cause(function, cause):
    with pytest.raises(InputError, match=cause):
        FunctionVictim(function)


@pytest.mark.parametrize("spec", ["no_such_module:classify", "json:nothing", "missing.safetensors"])
def test_a_victim_that_cannot_be_found_is_named(spec):
    with pytest.raises(InputError, match=spec):
        load_victim(spec)


@pytest.mark.parametrize("answers", [("neg", "pos"), ([1, 0], [0, 1]), ([100.0, 0.0], [0.0, 100.0]), (0, 1)])
def test_class_names_numbers_and_one_hot_rows_give_labels_alone(answers):
    victim = FunctionVictim(lambda texts: [answers["good" in text.lower()] for text in texts], ["neg", "pos"])
    assert victim.gives is Gives.LABELS
    assert victim.predict(["bad", "good"]).round(6).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("answers", "labels", "classes"),
    [
        (["unsure", "pos", "unsure"], {"negative", "positive"}, ["negative", "pos"]),
        (["ham", "spam", None], {"0", "1"}, ["ham", "spam"]),
        ([0, 1, 0], {"1", "2"}, ["0", "1"]),
        ([False, True, False], set(), ["False", "True"]),
    ],
)
def test_classes_that_a_function_does_not_list_are_learnt_from_the_data(answers, labels, classes):
    def classify(texts):
        return [answers[int(text) if text.isdigit() else 0] for text in texts]

    assert load_victim(classify, lambda: DataGlimpse(["0", "1", "2"], labels)).labels == classes


def test_a_function_whose_classes_cannot_be_learnt_is_told_to_list_them():
    with pytest.raises(InputError, match=r"classify\.labels"):
        FunctionVictim(lambda texts: ["ham"] * len(texts))


def test_counts_that_happen_to_be_zero_or_one_are_scores():
    assert FunctionVictim(lambda texts: [[0, text.lower().count("good")] for text in texts]).gives is Gives.SCORES


def busy():
    response = requests.Response()
    response.status_code = 429
    return requests.HTTPError(response=response)


@pytest.mark.parametrize("faults", [[busy()] * 3, [TimeoutError(), requests.ConnectionError()], [RuntimeError("busy")]])
def test_a_function_is_waited_for_and_one_that_stays_down_ends_the_run(monkeypatch, faults):
    monkeypatch.setattr("attacks.engine.remote.retries.FIRST_WAIT", 0)
    coming = []

    def classify(texts):
        if coming:
            raise coming.pop()
        return [[0.1, 0.9] if "superb" in text else [0.8, 0.2] for text in texts]

    attack = Attack(classify)
    coming += faults
    assert attack.run("A superb film.").outcome == "successful"
    coming += [busy()] * 9
    with pytest.raises(Unusable, match="HTTP 429"):
        attack.run("A superb story.")


def test_a_text_on_which_the_victim_fails_costs_only_its_own_result():
    attack = Attack(FunctionVictim(lambda texts: [[-1, 1 / len(text)] for text in texts]))
    assert (attack.run("").outcome, attack.run("").error) == ("error", "ZeroDivisionError: division by zero")
    assert attack.run("A good film.").outcome == "failed"
