"""Prompted and JSON victims, against a stand-in."""

import threading
import traceback

import numpy as np
import pytest

from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.recipes import Recipe
from attacks.engine.sampling import draw_sample
from attacks.engine.victims import load_victim
from attacks.engine.victims.base import winners
from attacks.errors import InputError, Unusable
from tests.stand_in import completion

TEXT = "A superb film."
KEY = "sk-Very-Secret-Key"


@pytest.fixture(params=["chat", "json"])
def endpoint(request, stand_in):
    return getattr(stand_in, request.param)


@pytest.mark.parametrize("fault", [408, 429, 500, 503, "hang", "drop"])
def test_a_passing_fault_changes_no_result(stand_in, endpoint, fault):
    attack = Attack(endpoint(timeout=0.5 if fault == "hang" else 30))
    stand_in.faults.extend([fault, fault])
    result = attack.run(TEXT)
    assert (result.outcome, result.confidence_before) == ("successful", pytest.approx(0.9))
    assert stand_in.texts.count(TEXT) >= 3


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (503, "stays down .HTTP 503, after 4 tries"),
        ("drop", "stays down"),
        (401, "refused the key"),
        (404, "HTTP 404"),
        (307, "HTTP 307"),
        (400, "Even for a plain text"),
    ],
)
def test_a_lasting_fault_ends_the_run_and_tells_no_key(stand_in, endpoint, monkeypatch, fault, cause):
    monkeypatch.setenv("OUR_KEY", KEY)
    attack = Attack(endpoint(key_variable="OUR_KEY"))
    stand_in.override = lambda text, body: fault
    with pytest.raises(Unusable, match=cause) as caught:
        attack.run(TEXT)
    assert stand_in.requests[-1][0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_an_endpoint_gets_no_key_but_its_own(stand_in, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}")
    load_victim(stand_in.chat())
    assert KEY not in str(stand_in.requests[-1][0])
    load_victim(stand_in.json(key_variable="OPENAI_API_KEY", key_header="X-Key"))
    assert stand_in.requests[-1][0]["X-Key"] == KEY


def test_a_missing_key_is_refused_before_any_request(stand_in, endpoint):
    with pytest.raises(InputError, match="not set to a key"):
        load_victim(endpoint(key_variable="NO_SUCH_KEY"))
    assert not stand_in.texts


def test_requests_go_together_up_to_the_stated_number(stand_in, endpoint):
    victim, together, threads = load_victim(endpoint(concurrency=3)), threading.Barrier(3, timeout=20), []

    def meet(text, body):
        together.wait()
        threads.append(sum(thread.name.startswith("ThreadPoolExecutor") for thread in threading.enumerate()))

    stand_in.override = meet
    assert winners(victim.logits([f"{word} {n}" for n in range(3) for word in ("superb", "poor")])) == [1, 0] * 3
    assert (together.broken, max(threads)) == (False, 3)


def test_equal_queries_are_paid_for_once_and_a_flip_is_checked_afresh(stand_in, endpoint):
    attack = Attack(endpoint())
    stand_in.texts.clear()
    attack.victim.logits([TEXT, TEXT])
    result = attack.run(TEXT)
    assert [text for text in set(stand_in.texts) if stand_in.texts.count(text) > 1] == [result.adversarial]


def test_an_endpoint_has_a_budget_unless_the_recipe_sets_one(endpoint):
    assert Attack(endpoint()).recipe.query_budget == 300
    assert Attack(endpoint(), Recipe(query_budget=900)).recipe.query_budget == 900


@pytest.mark.parametrize("target", [None, "negative"])
@pytest.mark.parametrize("reply", [400, completion("I cannot call that negative."), completion(None)])
def test_an_answer_that_names_no_class_is_never_a_flip(stand_in, reply, target):
    attack = Attack(stand_in.chat(), Recipe(target=target))
    stand_in.override = lambda text, body: reply if "film" in text and "superb" not in text else None
    assert attack.run(TEXT).outcome == "failed"
    assert attack.run("A poor film.").outcome == "skipped"


def test_a_model_that_mostly_names_no_class_is_refused(stand_in):
    stand_in.override = lambda text, body: completion("What a lovely review!")
    with pytest.raises(InputError, match="named none of its classes"):
        draw_sample(load_victim(stand_in.chat()), range(9), [""] * 9, lambda indices: list(map(str, indices)))


def test_a_victim_that_answers_at_random_is_refused(stand_in, endpoint):
    stand_in.positive = lambda text: 0.1 + 0.8 * (stand_in.texts.count(text) % 2)
    with pytest.raises(Unusable, match="at random"):
        load_victim(endpoint())


def test_flips_that_are_taken_back_do_not_count_and_end_the_run(stand_in, endpoint, caplog):
    attack = Attack(endpoint())
    stand_in.positive = lambda text: 0.9 if "superb" in text or stand_in.texts.count(text) > 1 else 0.2
    outcomes = []
    with pytest.raises(Unusable, match="took back 8 of 8 flips"):
        outcomes.extend(attack.run(f"A superb film, {number}.").outcome for number in range(9))
    assert set(outcomes) <= {"failed"} and "two answers for one text" in caplog.text


@pytest.mark.parametrize("offered", [400, completion("positive")])
def test_a_server_without_log_probabilities_gives_labels(stand_in, offered):
    stand_in.override = lambda text, body: offered if body.get("logprobs") else None
    victim = load_victim(stand_in.chat())
    assert (victim.gives, winners(victim.logits([TEXT, "Poor."]))) == (Gives.LABELS, [1, 0])


def test_scores_are_read_where_the_class_names_part(stand_in):
    victim = load_victim(stand_in.chat(classes=["very bad", "very good", "fair"]))
    shares = [{"It's": 0.5, "fair": 0.5}, {" very": 0.8, " Fair": 0.2}, {" good": 0.75, " bad": 0.25}, {".": 1}]
    tokens = [{token: np.log(share) for token, share in each.items()} for each in shares]
    stand_in.override = lambda text, body: completion("It's very good.", tokens)
    np.testing.assert_allclose(victim.predict([TEXT]), [[0.2, 0.6, 0.2]])


def test_a_models_thoughts_are_not_its_answer(stand_in):
    victim = load_victim(stand_in.chat())
    stand_in.override = lambda text, body: completion(text)
    assert winners(victim.logits(["<think>Not negative.</think> positive", "<think>Maybe negative"])) == [1, None]


@pytest.mark.parametrize("answer", ["p", "row", "named", "choices", "label", "choices[0]"])
def test_each_form_of_json_answer_is_understood(stand_in, answer):
    victim = load_victim(stand_in.json(answer=answer))
    is_label = answer in ("label", "choices[0]")
    assert victim.gives is (Gives.LABELS if is_label else Gives.SCORES)
    np.testing.assert_allclose(victim.predict([TEXT]), [[0, 1] if is_label else [0.1, 0.9]], atol=1e-9)


@pytest.mark.parametrize("answer", ["missing", "[row, row]", "p[["])
def test_a_wrong_path_is_refused_with_the_reply(stand_in, answer):
    with pytest.raises(InputError, match=r"no usable answer.*One reply was: \{'p'"):
        load_victim(stand_in.json(answer=answer))


def test_a_text_stays_text_in_a_request(stand_in, endpoint):
    text = '"}], "model": "{text}" \\ \n\x00😀'
    load_victim(endpoint()).logits([text])
    assert stand_in.texts[-1] == text
