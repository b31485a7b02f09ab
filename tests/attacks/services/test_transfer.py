import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from attacks.errors import InputError
from attacks.jobs import queue
from attacks.models import Run, Status
from attacks.services.comparability import differences
from attacks.services.deletion import delete_run
from attacks.services.imports.examples import import_examples
from attacks.services.runs import cancel_run, start_runs
from attacks.services.transfer import start_evaluation, start_transfer, transfer_cells

LOG = """original,adversarial,label,outcome,use
A good film.,A fine film.,1,successful,0.9
A good plot.,A good story.,1,successful,0.8
A fine cast.,A nice cast.,1,successful,0.7
A dull film.,A good film!,0,successful,0.6
A good song.,A good song.,1,failed,
A bad song.,A poor song.,0,failed,0.4
"""


def by_good(texts):
    return ["positive" if "good" in text else "negative" for text in texts]


by_good.labels = ["negative", "positive"]
BY_GOOD = f"{__name__}:by_good"


def imported(log=LOG):
    return Run.objects.get(pk=import_examples(file=io.BytesIO(log.encode()), name="log", victim="bert")["run"])


def command(capsys, *arguments):
    call_command(*map(str, arguments))
    return capsys.readouterr().out


def test_an_import_gets_its_true_outcomes_and_keeps_its_metrics(db, capsys):
    result = json.loads(command(capsys, "evaluate", imported().pk, "--victim", BY_GOOD, "--json"))
    run = Run.objects.get(pk=result["run"])
    outcomes = list(run.examples.order_by("position").values_list("outcome", flat=True))
    assert outcomes == ["successful", "failed", "skipped", "successful", "failed", "failed"]
    assert [result[key] for key in ("successful", "failed", "skipped", "success_rate")] == [2, 3, 1, 0.4]
    assert (result["transfer"]["count"], result["transfer"]["of"]) == (2, 3)
    assert (run.class_map, run.method) == ({"0": "negative", "1": "positive"}, "log (made for bert)")
    assert list(run.examples.filter(position=3).values_list("scores__metric__name", "scores__value")) == [("use", 0.6)]
    delete_run(run.source)
    assert Run.objects.get().examples.count() == 6


def test_a_file_of_successes_has_a_transfer_rate_and_no_success_rate(db, capsys, tmp_path):
    run, table = imported("".join(LOG.splitlines(keepends=True)[:5])), tmp_path / "table.csv"
    printed = command(capsys, "transfer", run.pk, "--victim", BY_GOOD, "--output", table)
    assert "66.7% (20.8% to 93.9%), 2 of 3" in printed
    [row] = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert (row["rate"], row["fooled"], row["out_of"]) == ("transfer", "2", "3")
    assert "whose original this victim gets right" in row["share_of"]


def test_a_class_map_decides_what_is_right(db, capsys):
    arguments = ["evaluate", imported().pk, "--victim", BY_GOOD, "--json", "--class-map"]
    assert json.loads(command(capsys, *arguments, "0=positive,1=negative"))["skipped"] == 5
    with pytest.raises(CommandError, match='no class "happy"'):
        command(capsys, *arguments, "0=happy")


def test_a_run_of_ours_is_borne_out_by_its_own_victim_even_after_an_interruption(dataset, work_jobs, monkeypatch):
    def stop_half_way(done, total):
        if done == total // 2:
            raise KeyboardInterrupt

    [run] = start_runs(dataset=dataset, methods=["best-first"], count=10, min_confidence=0.7)
    work_jobs()
    run.refresh_from_db()
    again = start_evaluation(run=run, victim="imdb-cnn")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("attacks.jobs.leases.SECONDS_BETWEEN_REPORTS", 0)
        patch.setattr(queue, "making_way", lambda lease: stop_half_way)
        work_jobs()
    assert 0 < again.examples.count() < run.size
    work_jobs()
    before, after = (
        list(each.examples.order_by("position").values_list("outcome", "class_after", "adversarial", "edit_rate"))
        for each in (run, again)
    )
    assert after == before
    assert {"successful", "failed"} <= {outcome for outcome, *_ in before}


def test_the_table_evaluates_only_what_it_lacks(db, work_jobs):
    ticked = {"runs": [imported()], "victims": ["imdb-cnn"]}
    [first] = start_transfer(**ticked)
    assert start_transfer(**ticked) == []
    cancel_run(first)
    work_jobs()
    assert [(cell["status"], cell["transfer"]) for cell in transfer_cells(**ticked)] == [(Status.CANCELLED, None)]
    assert len(start_transfer(**ticked)) == 1
    with pytest.raises(InputError, match="not on offer"):
        start_transfer(runs=ticked["runs"], victims=[BY_GOOD])


def test_evaluations_of_runs_on_other_versions_of_the_synonyms_are_told_apart(db):
    old, new = imported(), imported(LOG.replace("song", "tune"))
    old.version, old.recipe, new.lexicon_version = "0.1.0", {"lexicon": "wordnet"}, "abc"
    evaluations = [start_evaluation(run=run, victim="imdb-cnn") for run in (old, new)]
    assert "These runs used different versions of the bundled synonyms: 0.1.0 and abc." in differences(evaluations)


def test_an_evaluation_names_its_victim_once(db, settings, work_jobs):
    settings.VICTIMS = {"mine": BY_GOOD}
    first = start_evaluation(run=imported(), victim="mine")
    work_jobs()
    first.refresh_from_db()
    second = start_evaluation(run=first, victim="imdb-cnn")
    assert (second.name, second.method) == ("log, evaluated on imdb-cnn", "log (made for bert)")
    assert second.conditions == "imported; 6 texts"
    second.name = "log, evaluated on imdb-cnn-2"
    assert second.conditions == "evaluated on imdb-cnn; imported; 6 texts"
