import pytest
from django.urls import reverse

from attacks.models import Outcome, Run, Status, TrainedVictim
from attacks.services.run_options import SAMPLE_OPTIONS
from attacks.services.runs import start_runs
from tests.samples import reviews


@pytest.fixture
def form(dataset):
    return {
        **{"dataset": dataset.pk, "victim": "imdb-cnn", "methods": ["greedy", "cv"], "count": 5},
        **{"preset": "loose", "max_rate": 20, "seed": 0},
    }


def test_one_form_starts_several_methods_each_with_its_own_settings(researcher, form):
    form |= {"set_lambda": 5, "constraints": ["names"], "limit_max-words": 2}
    page = researcher.post(reverse("dashboard:run_new"), form, follow=True)
    greedy, cv = Run.objects.order_by("pk")
    assert (greedy.recipe["parameters"], cv.recipe["parameters"]) == ({}, {"lambda": 5})
    assert (cv.recipe["max_rate"], cv.recipe["constraints"]) == (0.2, ["names", "max-words=2"])
    assert "data-live" in page.text


@pytest.mark.parametrize(
    ("change", "message"),
    [({"methods": []}, "at least one method"), ({"seed": -1}, "The seed"), ({"count": 0}, "greater than")],
)
def test_a_mistake_shows_in_the_form(researcher, form, change, message):
    assert message in researcher.post(reverse("dashboard:run_new"), form | change).text
    assert not Run.objects.exists()


def test_examples_show_their_edits_and_both_predictions_and_markup_stays_text(reader, make_dataset, work_jobs):
    dataset = make_dataset([(f"{text}<br /><script>alert(1)</script>", label) for text, label in reviews(40)])
    [run] = start_runs(dataset=dataset, methods=["best-first"], preset="loose")
    work_jobs()
    example = run.examples.filter(outcome=Outcome.SUCCESSFUL).earliest("position")
    edit = example.edits[0]
    for url in (reverse("dashboard:run", args=[run.pk]), reverse("dashboard:example", args=[example.pk])):
        page = reader.get(url).text
        assert f"<del>{edit.old}</del><ins>{edit.new}</ins>" in page
        assert f"({example.confidence_before:.0%}) → {example.class_after}" in page
        assert "<script>alert" not in page
        assert "&lt;br" not in page


def test_a_run_can_be_cancelled_and_then_deleted(researcher, dataset):
    [run] = start_runs(dataset=dataset, methods=["greedy"])
    researcher.post(reverse("dashboard:run_cancel", args=[run.pk]))
    assert Run.objects.get().status == Status.CANCELLED
    assert "will be lost" in researcher.get(reverse("dashboard:run_delete", args=[run.pk])).text
    researcher.post(reverse("dashboard:run_delete", args=[run.pk]))
    assert not Run.objects.exists()


def test_attack_again_starts_the_same_run(researcher, form, work_jobs):
    form |= {"methods": ["cv"], "set_lambda": 5, "constraints": ["names"], "limit_max-words": 2, "stop_after": 2}
    researcher.post(reverse("dashboard:run_new"), form | {"target": "positive", "seed": 3})
    work_jobs()
    url = f"{reverse('dashboard:run_new')}?like={Run.objects.get().pk}"
    shown = {field.name: field.value() for field in researcher.get(url).context["form"]}
    assert set(shown["constraints"]) == {"names", "max-words"} and not shown["lexicon"]  # and none of the preset's
    researcher.post(url, {name: value for name, value in shown.items() if value is not None})
    work_jobs()
    again, first = Run.objects.values("status", "recipe", *SAMPLE_OPTIONS)
    assert again == first and first["status"] == Status.DONE


def test_the_form_opens_on_a_victim_that_has_enough_classes(researcher, make_dataset):
    make_dataset([(f"Text {label}", label) for label in "abcd"])
    TrainedVictim.objects.create(name="four", labels=list("abcd"), accuracy=1)
    assert researcher.get(reverse("dashboard:run_new")).context["form"]["victim"].value() == "four"


def topic_label(texts):
    return ["abc"[len(text) % 3] for text in texts]


def topic_scores(texts):
    return [{name: 0.8 if name == label else 0.1 for name in "abc"} for label in topic_label(texts)]


@pytest.mark.parametrize(
    ("function", "learnt", "unable"), [("topic_scores", "best-first", "cv"), ("topic_label", "hybrid", "best-first")]
)
def test_the_forms_defaults_work_on_a_function(researcher, make_dataset, settings, work_jobs, function, learnt, unable):
    settings.VICTIMS = {"mine": f"{__name__}:{function}"}
    texts = [f"A good film{'!' * number}" for number in range(6)]
    make_dataset(list(zip(texts, topic_label(texts), strict=True)))
    for _ in range(2):
        form = researcher.get(reverse("dashboard:run_new")).context["form"]
        researcher.post(
            reverse("dashboard:run_new"), {field.name: field.value() for field in form if field.value() is not None}
        )
        work_jobs()
    assert list(Run.objects.values_list("method", "status")) == [(learnt, Status.DONE), ("hybrid", Status.DONE)]
    assert unable in form.methods_by_victim["mine"]["unable"]
