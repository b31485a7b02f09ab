import json

import numpy as np
import pytest
from django.db.models import Avg, Count

from annotation.analysis.findings import _comparison
from annotation.models import Kind, State
from annotation.models.answers import counting
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.reports.studies import study_report
from annotation.stats.estimates import Estimate
from tests.annotation.answered import answered_study

pytestmark = pytest.mark.django_db


def test_means_are_those_of_the_counted_answers_on_shared_sources():
    answered_study(100)  # so that ids do not start at 1
    study = answered_study(3600)
    study.answers.filter(position=0).update(kind=Kind.INSTRUCTED)
    report = study_report(study)
    assert report["counts"]["answers"] == 90 * 35
    for name, task in ((key, READY_MADE[key]) for key in STANDARD):
        shared = study.answers.filter(question=task.code, shared=True, kind=Kind.DATA, volunteer__excluded=False)
        by_source = shared.values("source").annotate(methods=Count("method", distinct=True))
        complete = shared.filter(source__in=[row["source"] for row in by_source if row["methods"] == 3])
        for method, figures in report["tasks"][name]["methods"].items():
            answers = shared.filter(method=None) if method == "original" else complete.filter(method__name=method)
            assert figures["n"] == answers.count() > 0
            assert figures["mean"] == pytest.approx(answers.aggregate(mean=Avg("value"))["mean"])


def test_the_figures_with_the_excluded_are_those_after_reinstating_them():
    study = answered_study()
    before = study_report(study)
    study.volunteers.update(excluded=False)
    after = study_report(study)
    assert after["with_excluded"] is None
    assert before["with_excluded"]["tasks"] == after["tasks"] != before["tasks"]


def test_a_real_difference_is_named_with_its_direction():
    gaps = study_report(answered_study(3000))["tasks"]["similarity"]["comparisons"]
    gap = next(gap for gap in gaps if (gap["a"], gap["b"]) == ("greedy", "cv"))
    assert gap["clear"]
    assert gap["p"] == pytest.approx(3 * gap["p_uncorrected"])
    assert gap["verdict"].startswith("greedy was rated more similar than cv, by 0.")


@pytest.mark.parametrize(
    ("gap", "p", "verdict"),
    [
        (Estimate(0.03, -0.24, 0.3, 0.8), 0.9, "No clear difference; the data allow up to 0.30 points."),
        (Estimate(0.2, 0.01, 0.39, 0.04), 0.12, "No clear difference once the number of comparisons is allowed for"),
        (Estimate(-0.5, -0.7, -0.3, 0.001), 0.003, "b was rated more similar than a, by 0.30 to 0.70 points."),
        (Estimate(0.5), None, "Not enough data"),
    ],
)
def test_a_verdict_says_no_more_than_the_interval(gap, p, verdict):
    assert _comparison(READY_MADE["similarity"].measures[0], "a", "b", gap, p)["verdict"].startswith(verdict)


@pytest.mark.parametrize("state", [State.OPEN, State.PAUSED])
def test_a_study_that_is_not_closed_has_intervals_but_no_p_value_or_winner(state):
    report = study_report(answered_study(3000, state=state))
    for findings in (report, report["with_excluded"]):
        for task in findings["tasks"].values():
            assert all(method["p_chance"] is None for method in task["methods"].values())
            for gap in task["comparisons"] + task["against_originals"]:
                assert gap["low"] < gap["high"]
                assert (gap["p"], gap["p_uncorrected"], gap["clear"]) == (None, None, False)
                assert gap["verdict"].startswith("No verdict")


@pytest.mark.parametrize("answers", [0, 1, 5, 36, 40])
def test_few_answers_give_none_and_never_nan(answers):
    report = study_report(answered_study(answers))
    json.dumps(report, allow_nan=False)
    for task in report["tasks"].values():
        for figures in task["methods"].values():
            assert (figures["mean"] is None) == (figures["n"] == 0)
            assert (figures["low"] is None) == (min(figures["raters"], figures["sources"]) < 2)


def test_the_validated_rate_weights_each_stratum_by_its_share_of_the_successes():
    study = answered_study(tasks=("similarity",))
    study.methods.update(successful=80, shared=20)
    rated = study.answers.filter(counting(), method__name="greedy")

    def validity(shared):
        items = rated.filter(shared=shared).values_list("item", flat=True).distinct()
        return np.mean([np.mean([answer.value >= 4 for answer in rated.filter(item=item)]) for item in items])

    figures = study_report(study)["validated"]["greedy"]
    assert figures["validated_rate"]["mean"] == pytest.approx(0.8 * (0.25 * validity(True) + 0.75 * validity(False)))
    assert figures["represented"] == 1


def test_an_import_of_successes_alone_reports_validity_and_no_rate():
    study = answered_study()
    study.methods.update(attempted=None)
    figures = study_report(study)["validated"]["cv"]
    assert figures["success_rate"]["mean"] is figures["validated_rate"]["mean"] is None
    assert 0 < figures["validity"]["low"] < figures["validity"]["high"] < 1


def test_there_is_no_validity_while_the_label_task_has_no_answers():
    study = answered_study()
    study.answers.filter(question=READY_MADE["label"].code).delete()
    assert study_report(study)["validated"]["cv"]["validity"]["mean"] is None


def test_different_victims_are_warned_of():
    study = answered_study(3000)
    assert study_report(study)["warnings"] == []
    study.methods.filter(name="cv").update(victim="bert")
    assert "different victims (imdb-cnn, bert)" in study_report(study)["warnings"][0]


def test_a_task_with_few_shared_sources_uses_all_its_answers_and_says_so():
    study = answered_study(3000)
    study.answers.filter(question=READY_MADE["lineup"].code, source__gt=1).update(shared=False)
    report = study_report(study)
    lineup, similarity = report["tasks"]["lineup"], report["tasks"]["similarity"]
    assert (lineup["pooled"], similarity["pooled"]) == (True, False)
    assert lineup["compared"] == lineup["answers"]
    assert similarity["compared"] < similarity["answers"]
    [warning] = report["warnings"]
    assert "Fewer than 10 sources have answers for every method (line-up)" in warning


def test_a_shared_source_that_only_some_methods_were_judged_on_is_not_compared():
    study = answered_study(3000)
    study.answers.filter(source__gt=30).exclude(method__name="cv").delete()
    for name, task in study_report(study)["tasks"].items():
        sources = {figures["sources"] for method, figures in task["methods"].items() if method != "original"}
        assert len(sources) == 1, name
        assert sources.pop() <= 23
