"""A label keeps its meaning, and a success is one, from a file through a run to a study."""

import csv
import gzip
import io
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from annotation.design.plan import plan_study
from annotation.services.studies import create_study
from attacks.errors import InputError
from attacks.models import Dataset, Run
from attacks.services.imports.examples import import_examples
from attacks.services.runs import start_runs
from attacks.services.summaries import summary_of
from attacks.services.training import fit_victim, store
from tests.attacks.formats.files import as_file
from tests.samples import reviews

pytestmark = pytest.mark.django_db
CASES = Path(__file__).parents[2] / "cases"


def load(content, name="log", **options):
    result = import_examples(file=as_file(content), name=name, **options)
    return Run.objects.get(pk=result["run"]), result


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue()


def log_of(rows):
    return table("original,adversarial,label", [(text, f"{text} Indeed.", label) for text, label in rows])


def numbered(rows):
    return [(text, int(label == "pos")) for text, label in rows]


def labels_of(run):
    return list(run.examples.order_by("position").values_list("text__label", flat=True))


def attack(dataset, work_jobs, **options):
    [run] = start_runs(dataset=dataset, methods=["greedy"], **options)
    work_jobs()
    return Run.objects.get(pk=run.pk)


def plan_labels(*runs):
    return plan_study(create_study(name="s", runs=runs, per_volunteer={"label": 1, "lineup": 1}, instructed_checks=0))


@pytest.mark.parametrize(
    ("name", "counts", "note"),
    [
        ("wrong-to-begin-with.csv", (3, 0, 2), "claims 4 successful, and 3 of them are"),
        ("success-without-a-flip.csv", (1, 2, 0), "claims 3 successful, and 1 of them are"),
        ("two-spellings-of-a-class.csv", (2, 1, 0), ""),
        ("outcome-codes.json", (2, 1, 1), "lacks the victim's predictions to check 2"),
        ("predictions.csv", (2, 1, 0), ""),
    ],
)
def test_outcomes_follow_the_predictions(name, counts, note):
    run, result = load((CASES / name).read_text())
    assert (result["successful"], result["failed"], result["skipped"]) == counts
    assert note in " ".join(run.notes)
    assert bool(note) == bool(result["notes"])


def test_the_command_and_the_page_say_that_a_file_proves_nothing(tmp_path, reader):
    (path := tmp_path / "pairs.csv").write_text(log_of(reviews(3)))
    call_command("import_examples", path, name="pairs", stdout=(output := io.StringIO()))
    assert "No outcome was read" in output.getvalue()
    assert "taken on trust" in reader.get(f"/admin/runs/{Run.objects.get().pk}/").text


def test_unknown_outcome_codes_are_not_half_read():
    with pytest.raises(InputError, match="holds the codes 1, 2"):
        load(table("original,adversarial,status", [("a b", "a c", 1), ("d e", "d f", 2)]))


def test_named_labels_meet_numbered_predictions():
    header = "original,adversarial,label,class_before,class_after"
    rows = [("a b", "a c", "positive", 1, 0), ("d e", "d f", "negative", 0, 0), ("g h", "g h", "negative", 1, 1)]
    run, result = load(table(header, rows))
    assert (result["successful"], result["failed"], result["skipped"]) == (1, 1, 1)
    assert run.examples.values_list("class_before", "class_after").get(position=0) == ("positive", "negative")
    with pytest.raises(InputError, match=r"not clear which.*--classes"):
        load(table(header, rows).replace("positive", "spam").replace("negative", "ham"))


def test_a_log_with_two_numbered_labels_and_three_named_classes_does_not_lose_half_its_successes():
    rows = [(f"good {n}", f"fine {n}", 1, "positive", "neutral") for n in range(10)]
    rows += [(f"bad {n}", f"poor {n}", 0, "negative", "neutral") for n in range(10)]
    log = table("original,adversarial,label,class_before,class_after", rows)
    with pytest.raises(InputError, match=r"numbers look wrong.*--classes"):
        load(log)
    assert load(log, classes=["negative", "positive"])[1]["successful"] == 20


@pytest.mark.parametrize("count", ['"1,200"', "1.200", "1 200", "1200.0"])
def test_a_count_may_group_its_thousands(count):
    run, _ = load(f"original,adversarial,queries\na b,a c,{count}\n")
    assert run.examples.get().queries == 1200


def test_a_targeted_log_gives_no_confidences_and_an_untargeted_one_does():
    targeted, _ = load((CASES / "wrong-to-begin-with.csv").read_text())
    assert set(targeted.examples.values_list("confidence_before", "confidence_after")) == {(None, None)}
    header = "original_text,perturbed_text,original_score,original_output,perturbed_output,result_type"
    towards_2 = [("a b", "a c", 0.25, 0, 2, "Successful"), ("d e", "d f", 0.25, 1, 2, "Successful")]
    assert load(table(header, towards_2))[0].examples.first().confidence_before is None
    anywhere = [*towards_2, ("g h", "g i", 0.25, 2, 0, "Successful")]
    assert load(table(header, anywhere))[0].examples.first().confidence_before == 0.75


def test_a_victim_that_is_given_replaces_the_files_one_but_not_several():
    rows = [("a b", "a c", "bert"), ("d e", "d f", "bert")]
    run, result = load(table("original,adversarial,model", rows), victim="mine")
    assert run.victim == "mine"
    assert "in place of “bert”" in " ".join(result["notes"])
    with pytest.raises(InputError, match="several victims"):
        load(table("original,adversarial,model", [*rows, ("g h", "g i", "lstm")]), victim="mine")


@pytest.mark.parametrize("own", [{"pos": "spoiler", "neg": "clean"}, {"pos": "neg", "neg": "pos"}])
def test_a_log_keeps_labels_that_are_not_the_data_sets(dataset, own):
    rows = [(text, own[label]) for text, label in reviews(40)]
    run, result = load(log_of(rows))
    assert labels_of(run) == [label for _, label in rows]
    assert run.dataset != dataset
    assert "“reviews” labels these texts otherwise" in " ".join(result["notes"])


def test_a_log_keeps_even_one_label_that_differs(dataset):
    (text, label), *rest = reviews(40)
    other = "neg" if label == "pos" else "pos"
    assert labels_of(load(log_of([(text, other), *rest]))[0])[0] == other


def test_names_in_the_wrong_order_are_refused_with_the_right_one(dataset):
    with pytest.raises(InputError, match="from 0: neg, pos"):
        load(log_of(numbered(reviews(40))), classes=["positive", "negative"])
    run, _ = load(log_of(numbered(reviews(40))), classes=["negative", "positive"])
    assert (run.dataset, run.classes) == (dataset, ["neg", "pos"])


def test_importing_again_without_the_names_adds_nothing():
    rows = [(text, f"{text} Indeed.", label, label, 1 - label) for text, label in numbered(reviews(20))]
    log = table("original,adversarial,label,class_before,class_after", rows)
    first, _ = load(log, classes=["neg", "pos"])
    again, result = load(log)
    assert (again, result["created"]) == (first, False)


def test_importing_again_with_names_repairs_the_run_and_its_originals(work_jobs):
    rows = [(text, f"{text} Indeed.", label, label, 1 - label) for text, label in numbered(reviews(20))]
    log = table("original,adversarial,label,class_before,class_after", rows)
    first, _ = load(log)
    ours = attack(first.dataset, work_jobs)
    again, result = load(log, classes=["neg", "pos"])
    assert (again, result["created"], again.classes) == (first, False, ["neg", "pos"])
    assert set(Dataset.objects.get().labels) == {"neg", "pos"}
    assert set(again.examples.values_list("text__label", "class_before", "class_after")) == {
        ("neg", "neg", "pos"),
        ("pos", "pos", "neg"),
    }
    assert Run.objects.get(pk=ours.pk).class_map == again.class_map == {"neg": "neg", "pos": "pos"}


def test_a_run_stops_and_asks_and_then_takes_the_answer(make_dataset, work_jobs, researcher):
    dataset = make_dataset([(text, "ab"[index % 3 == 0]) for index, (text, _) in enumerate(reviews(40))])
    with pytest.raises(CommandError, match=r"not clear which.*--class-map"):
        call_command("attack", "reviews", method="greedy")
    call_command("attack", "reviews", "--class-map", "a=pos, b=neg", method="greedy", stdout=(output := io.StringIO()))
    assert "as a=pos, b=neg" in output.getvalue()
    form = {
        "dataset": dataset.pk,
        "victim": "imdb-cnn",
        "methods": "cv",
        "preset": "standard",
        "max_rate": 10,
        "seed": 0,
    }
    assert "Write each pair once" in researcher.post("/admin/runs/new/", form | {"class_map": "a"}).text
    researcher.post("/admin/runs/new/", form | {"class_map": "a=neg, b=pos"})
    work_jobs()
    assert "a=neg, b=pos" in researcher.get(f"/admin/runs/{Run.objects.first().pk}/").text


NEWS_CLASSES = {"0": "World", "1": "Sports", "2": "Business", "3": "Sci/Tech"}


@pytest.fixture
def numbered_news(shared_data, make_dataset):
    """Trains the victim "news", whose classes are in alphabetical order, and gives a log's numbered originals."""

    def prepare(rows, vectors=""):
        with gzip.open(shared_data / "ag-news" / "test.csv.gz", "rt", newline="") as file:
            news = [(row["text"], row["label"]) for row in csv.DictReader(file)][rows]
        store(fit_victim(dataset=make_dataset(news), name="news", vectors=vectors, progress=lambda done, total: None))
        return load((shared_data / "attack-logs" / "textfooler-ag-news.csv").read_text())[0].dataset

    return prepare


def test_a_good_victims_predictions_match_numbered_news_to_its_classes(numbered_news, shared_data, work_jobs):
    dataset = numbered_news(slice(1000, 4000), str(shared_data / "glove" / "glove.100d.txt.gz"))
    run = attack(dataset, work_jobs, victim="news")
    assert run.class_map == NEWS_CLASSES
    assert summary_of(run).original_accuracy > 0.6


def test_a_weak_victim_on_numbered_news_is_matched_rightly_or_asked_about(numbered_news, work_jobs):
    dataset = numbered_news(slice(1000, 3000))
    run = attack(dataset, work_jobs, victim="news")
    if run.error:
        assert "not clear which" in run.error
        run = attack(dataset, work_jobs, victim="news", class_map=NEWS_CLASSES)
    assert run.class_map == NEWS_CLASSES
    assert summary_of(run).original_accuracy > 0.6


def test_a_misclassified_row_renames_no_class_in_a_study():
    run, _ = load((CASES / "wrong-to-begin-with.csv").read_text(), classes=["world", "sport", "money"])
    assert plan_labels(run).labels == ["money", "sport", "world"]


def test_a_study_takes_the_names_that_a_run_matched(make_dataset, work_jobs):
    run = attack(make_dataset(numbered(reviews(40))), work_jobs, max_rate=0.3)
    assert plan_labels(run).labels == ["neg", "pos"]


def test_volunteers_are_never_offered_a_class_without_a_name():
    run, _ = load(log_of([(text, f"LABEL_{label}") for text, label in numbered(reviews(20))]))
    plan = plan_labels(run)
    assert plan.labels == []
    assert "cannot know what the class “LABEL_0” means" in " ".join(plan.notes)


def test_a_study_joins_two_spellings_of_a_class():
    rows = reviews(30)
    first, _ = load(log_of(rows[:15]), name="first")
    second, _ = load(
        log_of([(text, {"pos": "Positive", "neg": "Negative"}[label]) for text, label in rows[15:]]), name="second"
    )
    assert plan_labels(first, second).labels == ["neg", "pos"]
