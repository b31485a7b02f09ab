"""Metrics in a launched study."""

import io
import zipfile

import pytest

from annotation.analysis.files import analyse_file
from annotation.models import ItemScore
from annotation.reports.archive import export_archive
from annotation.reports.exports import item_rows, validated_rows
from annotation.reports.studies import study_report
from annotation.services.scoring import start_scoring
from attacks.errors import InputError
from attacks.models import RunMetric, Score, Status
from attacks.services.deletion import delete_run
from attacks.services.measuring import start_measuring
from tests.annotation.factories import answer, arrive, good_choice, make_runs, open_study

SMALL = {"per_volunteer": {"similarity": 4}, "texts_per_method": 6}
DISTANCES = {"greedy": 5, "global": 7, "cv": 9}  # from "Still" to each method's word


def number_of(text):
    return int(text.split()[1][1:])


def fussy(original, variant):
    if "Nonetheless" in variant and fussy.broken:
        raise ValueError("too long a word")
    return None if "Yet" in variant else fussy.value


def test_a_study_keeps_its_runs_scores_computes_the_rest_and_needs_no_run(db, work_jobs):
    runs = make_runs(30, imported=True)
    column = RunMetric.objects.create(run=runs[0], name="edit-distance", imported=True, complete=True)
    Score.objects.bulk_create(
        Score(metric=column, example=e, value=number_of(e.original)) for e in runs[0].examples.all()
    )
    start_measuring(runs=runs[1:2], metrics=["edit-distance"])
    work_jobs()
    study = open_study(runs, **SMALL)
    answer(arrive(study), choose=lambda step: 5 if step.place_id else good_choice(step))
    for run in runs:
        delete_run(run)
    assert [list(each["methods"]) for each in study_report(study)["metrics"]] == [["greedy"], ["global"]]

    start_scoring(study, metrics=["edit-distance"])
    work_jobs()
    for row in item_rows(study).dicts() + (valid := validated_rows(study).dicts()):
        assert row["metric_edit-distance"] == DISTANCES[row["method"]]
        own = number_of(row["original"]) if row["method"] == "greedy" else None
        assert row["metric_edit-distance (imported)"] == own
    imported, computed = (metrics := study_report(study)["metrics"])
    assert valid and {name: each["mean"] for name, each in computed["methods"].items()} == pytest.approx(DISTANCES)
    assert imported["methods"]["greedy"]["low"] < imported["methods"]["greedy"]["high"]

    packed = io.BytesIO(b"".join(export_archive(study).blocks))
    for table in ("tex", "md", "csv"):
        assert b"Automatic metric: edit-distance" in zipfile.ZipFile(packed).read(f"table.{table}")
    assert analyse_file(packed)[0]["metrics"] == metrics


def test_a_half_done_metric_is_out_of_sight_and_ones_own_is_computed_afresh(db, work_jobs, settings):
    study = open_study(make_runs(30), **SMALL)
    with pytest.raises(InputError, match="not on offer"):
        start_scoring(study, metrics=[f"{__name__}:fussy"])
    settings.METRICS = {"fussy": f"{__name__}:fussy"}
    for fussy.broken, fussy.value in [(False, 1), (True, 2)]:
        job = start_scoring(study, metrics=["fussy"])
        work_jobs()
    job.refresh_from_db()
    assert (job.status, study_report(study)["metrics"]) == (Status.FAILED, [])

    fussy.broken = False
    start_scoring(study, metrics=["fussy"])
    work_jobs()
    assert set(ItemScore.objects.values_list("item__method__name", "value")) == {("global", 2), ("cv", 2)}
