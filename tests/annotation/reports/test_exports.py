import io
import json
import zipfile
from datetime import timedelta

import pandas as pd
import pytest
from django.db.models import F

from annotation.analysis.files import analyse_file
from annotation.models import Kind, PanelId, State
from annotation.reports.archive import export_archive, export_pooled_archive
from annotation.reports.exports import answer_rows, filter_answers, item_rows, validated_rows
from annotation.reports.studies import study_report
from annotation.reports.waves import PooledWaves
from attacks.errors import InputError
from attacks.models import Example, Run
from attacks.services.imports.examples import import_examples
from tests.annotation.answered import START, answered_study

pytestmark = pytest.mark.django_db


def file_of(export):
    return io.BytesIO(b"".join(export.blocks))


def rounded(report):
    return json.loads(json.dumps(report), parse_float=lambda number: round(float(number), 9))


@pytest.mark.parametrize(
    ("answers", "state"), [(720, State.CLOSED), (100, State.OPEN), (1, State.OPEN), (0, State.OPEN)]
)
def test_analyze_recomputes_the_whole_report_from_the_archive(answers, state):
    study = answered_study(answers, methods=("z", "BAE", "bae", "=1+1", "NA", "1.0"), state=state, simulation={})
    study.answers.filter(position=3).update(kind=Kind.IDENTICAL)
    archive = file_of(export_archive(study))
    report, table = analyse_file(archive)
    assert table.problems == []
    assert rounded(report) == rounded(study_report(study))
    assert rounded(report) == rounded(json.loads(zipfile.ZipFile(archive).read("results.json")))


def test_analyze_recomputes_pooled_waves_from_their_archive_and_one_wave_from_its_own():
    first = answered_study(900, methods=("greedy", "cv"), max_words=90)
    second = answered_study(900, series=first.pk, wave=2, max_words=90)
    second.methods.update(shared=25)
    for study in (first, second):
        study.items.update(digest=F("source"))

    pooled, alone = (analyse_file(file_of(export(first)))[0] for export in (export_pooled_archive, export_archive))

    assert pooled["validated"]["cv"]["validated_rate"]["low"] > 0
    assert rounded(pooled) == rounded(PooledWaves(first).report())
    assert rounded(alone) == rounded(study_report(first))


@pytest.mark.parametrize("state", [State.CLOSED, State.OPEN])
@pytest.mark.parametrize("format", ["csv", "jsonl", "json"])
def test_the_answer_export_gives_the_dashboards_figures_and_says_which_it_lacks(format, state):
    study = answered_study(methods=("a", "b", "c"), state=state)
    study.answers.filter(position=3).update(kind=Kind.PRACTICE)
    report, _ = analyse_file(file_of(answer_rows(study.answers.all(), texts=True).export(format)))
    assert rounded(report["tasks"]) == rounded(study_report(study)["tasks"])
    assert report["provisional"] == (state == State.OPEN)
    [warning] = report["warnings"]
    assert "no success rate, validity or validated rate" in warning and "archive" in warning


def test_an_older_answer_export_warns_that_its_study_may_have_been_open():
    answers = pd.read_csv(file_of(answer_rows(answered_study().answers.all()).export("csv")))
    report, _ = analyse_file(io.BytesIO(answers.drop(columns=["options", "provisional"]).to_csv().encode()))
    assert "does not say whether its study was closed" in report["warnings"][-1]


def test_the_archive_holds_no_panel_id_or_private_link_and_marks_every_simulated_file():
    study = answered_study(simulation={}, exit_completed="https://example.org/done?cc=SECRETCODE")
    volunteer = study.volunteers.first()
    PanelId.objects.create(study=study, volunteer=volunteer, value="PANEL123")
    archive = zipfile.ZipFile(file_of(export_archive(study)))
    for name in archive.namelist():
        content = archive.read(name).decode()
        assert not [secret for secret in ("PANEL123", "SECRETCODE", volunteer.token, study.token) if secret in content]
        assert "simulated" in content.lower(), name


def test_answers_open_in_pandas_as_one_tidy_row_each():
    study = answered_study(1200)
    frame = pd.read_csv(file_of(answer_rows(study.answers.all(), texts=True).export("csv")))
    assert list(frame.id) == list(study.answers.order_by("pk").values_list("pk", flat=True))
    answer, row = study.answers.get(pk=frame.id[330]), frame.iloc[330]
    assert (row.rater, row.excluded, row.simulated, row.active_ms) == ("V010", True, False, 9000)
    assert (row.task, row.method, row.value) == (
        study.questionnaire.questions[answer.question].key,
        answer.item.method_name,
        answer.value,
    )
    assert (row.original, row.text, row["item"]) == (answer.item.original, answer.item.text, answer.item_id)
    assert pd.Timestamp(row.answered_at) == answer.answered_at
    assert "text" not in answer_rows(study.answers.all()).columns


def test_answers_filter_by_method_task_and_time():
    answers = answered_study().answers.all()
    rows = answer_rows(filter_answers(answers, method="original", task="label")).dicts()
    assert {(row["method"], row["task"]) for row in rows} == {("original", "label")}
    assert {answer.method.name for answer in filter_answers(answers, method="cv")} == {"cv"}
    assert (
        filter_answers(answers, since=START + timedelta(seconds=10), until=START + timedelta(seconds=15)).count() == 5
    )
    with pytest.raises(InputError, match="no task"):
        filter_answers(answers, task="sorting")


def test_items_carry_their_edits_and_the_answers_that_count():
    study = answered_study()
    rows = item_rows(study).dicts()
    assert len(rows) == study.items.count()
    assert sum(row["lineup_answers"] for row in rows) == study_report(study)["tasks"]["lineup"]["answers"]
    assert rows[0]["edits"] == [{"start": 15, "end": 19, "old": "fine", "new": "decent"}]


def test_validated_examples_are_those_that_most_people_accepted_and_import_as_runs():
    study = answered_study()
    expected = []
    for item in study.items.exclude(method=None).order_by("pk"):
        answers = item.answers.filter(volunteer__excluded=False)
        ratings, labels = (
            [a.value for a in answers if study.questionnaire.questions[a.question].key == task]
            for task in ("similarity", "label")
        )
        if sum(r >= 4 for r in ratings) > len(ratings) / 2 and (not labels or sum(labels) > len(labels) / 2):
            expected.append((item.source, item.method.name))
    assert 0 < len(expected) < study.items.exclude(method=None).count()
    assert [(row["source"], row["method"]) for row in validated_rows(study).dicts()] == expected
    import_examples(file=file_of(validated_rows(study).export("csv")), name="validated")
    assert Example.objects.filter(outcome="successful").count() == len(expected)


@pytest.mark.parametrize("simulated", [False, True])
def test_examples_that_simulated_answers_validated_say_so_once_imported(simulated, monkeypatch):
    study = answered_study()
    monkeypatch.setattr(type(study), "simulated", simulated)
    result = import_examples(file=file_of(validated_rows(study).export("csv")), name="validated")
    run = Run.objects.get(pk=result["run"])
    assert any("simulated answers" in note for note in run.notes) == simulated
    assert run.metrics.filter(name="similarity_mean" + " (simulated)" * simulated).exists()
