import io

import pytest
from django.core.management import call_command

from attacks.errors import InputError
from attacks.jobs import queue
from attacks.models import Run
from attacks.services.comparability import differences
from attacks.services.deletion import delete_run
from attacks.services.imports.examples import import_examples
from attacks.services.runs import cancel_run, start_runs
from tests.attacks.formats.files import as_file
from tests.samples import reviews

FORM = {"victim": "imdb-cnn", "methods": "greedy", "preset": "standard", "max_rate": 10, "seed": 0}


@pytest.fixture
def log(dataset):
    """On every fourth text of the data set, backwards."""
    rows = "".join(f"{text}\t{text} Indeed.\n" for text, _ in reviews(40)[::-4])
    return Run.objects.get(pk=import_examples(file=as_file(f"original\tadversarial\n{rows}"), name="log")["run"])


@pytest.fixture
def attack(dataset, work_jobs):
    def finished(method="greedy", **options):
        [run] = start_runs(dataset=dataset, methods=[method], **{"count": 28, "max_rate": 0.3} | options)
        work_jobs()
        return Run.objects.get(pk=run.pk)

    return finished


def texts(run):
    return list(run.examples.order_by("position").values_list("text", flat=True))


def test_the_command_and_the_form_attack_exactly_a_logs_texts(log, researcher, work_jobs):
    call_command("attack", texts_of="log", method="cv", stdout=io.StringIO())
    assert "exactly the 10 texts" in researcher.get(f"/admin/runs/new/?texts_of={log.pk}").text
    researcher.post(f"/admin/runs/new/?texts_of={log.pk}", FORM)
    work_jobs()
    runs = list(Run.objects.all())
    assert [texts(run) for run in runs] == [texts(log)] * 3
    assert "different texts" not in " ".join(differences(runs))


def test_a_run_whose_pattern_has_gone_fails_and_does_not_attack_everything(log, work_jobs):
    [run] = start_runs(texts_of=log, methods=["greedy"])
    delete_run(log)
    work_jobs()
    assert "has been deleted" in Run.objects.get(pk=run.pk).error


def test_an_unfinished_run_has_no_settled_texts(dataset):
    [run] = start_runs(dataset=dataset, methods=["greedy"])
    with pytest.raises(InputError, match="is waiting"):
        start_runs(texts_of=run, methods=["cv"])


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({"max_rate": 0.2}, "cap on the words changed (30% or 20%)"),
        ({"preset": "loose"}, "preset (standard or loose)"),
        ({"seed": 1}, "different texts"),
    ],
)
def test_compare_and_the_study_form_say_what_differs_and_the_default_ticks_do_not_mix(
    attack, researcher, options, warning
):
    first, second = attack(), attack("cv", **options)
    both = f"?runs={first.pk}&runs={second.pk}"
    assert warning in researcher.get(f"/admin/runs/compare/{both}").text
    assert warning in researcher.get(f"/admin/studies/new/{both}&template=short").text
    assert researcher.get("/admin/studies/new/").context["form"].fields["runs"].initial == [second.pk]


def test_runs_that_differ_in_their_methods_alone_get_no_warning(attack):
    assert differences([attack(), attack("cv")]) == []


def test_compare_does_not_show_a_cancelled_run_as_finished(dataset, reader):
    [run] = start_runs(dataset=dataset, methods=["greedy"])
    for _ in range(2):
        queue.work(run.jobs.unfinished().first().pk)
    cancel_run(run)
    page = reader.get(f"/admin/runs/compare/?runs={run.pk}").text
    assert "is cancelled, so its figures cover only part" in page
    assert "greedy (cancelled)" in page
