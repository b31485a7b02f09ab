import json
import sys
from functools import partial

import pytest

from attacks.errors import InputError
from attacks.models import Job, Run, TrainedVictim
from attacks.services.feasibility import victim_for
from attacks.services.runs import start_runs
from attacks.services.victims import start_training

TOPICS = ["World", "Sports", "Business", "Science"]


@pytest.fixture
def news(make_dataset):
    return make_dataset([(f"Some news, number {n}.", TOPICS[n % 4]) for n in range(8)], "news")


@pytest.fixture
def bare_machine(monkeypatch, settings, tmp_path):
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.setenv("ADVSTUDY_HOME", str(tmp_path))
    settings.VICTIMS, settings.LEXICONS = {"bert": "someone/bert"}, {"mine": str(tmp_path / "gone.json")}


@pytest.mark.parametrize(
    ("options", "field", "message"),
    [
        ({"target": "spam"}, "target", 'no class "spam"'),
        ({"class_map": {"pos": "spam"}}, "class_map", 'no class "spam"'),
        ({"preset": "strict"}, "preset", "context cannot run here.*optional extra"),
        ({"constraints": ["sentence=0.8"]}, "constraints", "optional extra"),
        ({"victim": "bert"}, "victim", "optional extra"),
        ({"lexicon": "counter-fitted"}, "lexicon", "advstudy fetch counter-fitted"),
        ({"lexicon": "mine"}, "lexicon", "is missing"),
        ({"constraints": ["only-entities"]}, "preset", "the very names"),
    ],
)
def test_a_run_that_must_fail_is_not_started(dataset, bare_machine, options, field, message):
    with pytest.raises(InputError, match=message) as refusal:
        start_runs(dataset=dataset, methods=["cv", "greedy"], **options)
    assert refusal.value.field == field
    assert not Run.objects.exists() and not Job.objects.exists()


@pytest.mark.parametrize(("lexicon", "message"), [("counter-fitted", "advstudy fetch"), ("mine", "is missing")])
def test_hardening_is_not_started_without_the_lexicon_of_its_second_attack(dataset, bare_machine, lexicon, message):
    with pytest.raises(InputError, match=message) as refusal:
        start_training(dataset=dataset, name="tough", harden=True, other_lexicon=lexicon)
    assert refusal.value.field == "other_lexicon"
    assert not Job.objects.exists()


def test_four_labels_need_four_classes_or_a_class_map(news):
    with pytest.raises(InputError, match="too few classes"):
        start_runs(dataset=news, methods=["greedy"])
    assert victim_for(news) is None
    assert start_runs(dataset=news, methods=["greedy"], class_map=dict.fromkeys(TOPICS, "positive"))

    TrainedVictim.objects.create(name="topics", labels=TOPICS, accuracy=1)
    assert victim_for(news) == "topics"
    assert start_runs(dataset=news, methods=["greedy"], victim="topics", target="Sports")


@pytest.mark.parametrize("place", ["folder", "cache"])
def test_a_hugging_face_models_config_names_its_classes(news, settings, tmp_path, monkeypatch, place):
    hub = pytest.importorskip("huggingface_hub")
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path))
    configs = {
        "two": {"architectures": ["BertForSequenceClassification"]},
        "four": {"id2label": dict(enumerate(TOPICS))},
    }
    settings.VICTIMS = {"elsewhere": "someone/not-downloaded"}
    for name, config in configs.items():
        repository = tmp_path / f"models--someone--{name}"
        for path, content in {"refs/main": "abc", "snapshots/abc/config.json": json.dumps(config)}.items():
            (repository / path).parent.mkdir(parents=True)
            (repository / path).write_text(content)
        settings.VICTIMS[name] = f"someone/{name}" if place == "cache" else str(repository / "snapshots/abc")

    with pytest.raises(InputError, match=r"too few classes \(LABEL_0, LABEL_1\)"):
        start_runs(dataset=news, methods=["greedy"], victim="two")
    with pytest.raises(InputError, match='no class "Art"'):
        start_runs(dataset=news, methods=["greedy"], victim="four", target="Art")
    assert victim_for(news) == "four"
    assert start_runs(dataset=news, methods=["greedy"], victim="elsewhere")


def two_scores(texts):
    return [[0.3, 0.7] for _ in texts]


def a_label(texts):
    return [TOPICS[len(text) % 2] for text in texts]


@pytest.mark.parametrize(("function", "message"), [("two_scores", "too few classes"), ("a_label", "labels alone")])
def test_what_a_first_run_learns_of_a_function_stops_the_second(news, settings, work_jobs, function, message):
    settings.VICTIMS = {"mine": f"{__name__}:{function}"}
    again = partial(start_runs, dataset=news, methods=["greedy"], victim="mine")
    [first] = again()
    work_jobs()
    first.refresh_from_db()
    assert first.status == "failed"

    with pytest.raises(InputError, match=f"{message}.*An earlier run found this"):
        again()

    assert again(from_shell=True)
    settings.VICTIMS = {"mine": "another.module:classify"}
    assert again()
