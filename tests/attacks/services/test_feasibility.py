import sys

import pytest

from attacks.errors import InputError
from attacks.models import Job, Run, TrainedVictim
from attacks.services.feasibility import victim_for
from attacks.services.runs import start_runs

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


def test_four_labels_need_four_classes_or_a_class_map(news):
    with pytest.raises(InputError, match="too few classes"):
        start_runs(dataset=news, methods=["greedy"])
    assert victim_for(news) is None
    assert start_runs(dataset=news, methods=["greedy"], class_map=dict.fromkeys(TOPICS, "positive"))

    TrainedVictim.objects.create(name="topics", labels=TOPICS, accuracy=1)
    assert victim_for(news) == "topics"
    assert start_runs(dataset=news, methods=["greedy"], victim="topics", target="Sports")
