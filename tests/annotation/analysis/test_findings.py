import json

import pytest
from django.db.models import Avg

from annotation.analysis.comparisons import Gap, _comparison
from annotation.models import Kind, State
from annotation.models.answers import counting
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.reports.studies import study_report
from annotation.stats.estimates import Estimate
from tests.annotation.answered import answered_study

pytestmark = pytest.mark.django_db


def test_a_method_is_described_on_all_its_successes_and_compared_on_sources_that_both_flipped():
    answered_study(100)  # so that ids do not start at 1
    study = answered_study(3600)
    study.answers.filter(position=0).update(kind=Kind.INSTRUCTED)
    report = study_report(study)
    assert report["counts"]["answers"] == 90 * 35

    def mean(answers):
        return answers.aggregate(mean=Avg("value"))["mean"]

    for name in STANDARD:
        task, counted = report["tasks"][name], study.answers.filter(counting(), question=READY_MADE[name].code)
        for method in study.methods.all():
            own, share = counted.filter(method=method), method.shared / method.successful
            expected = share * mean(own.filter(shared=True)) + (1 - share) * mean(own.filter(shared=False))
            assert task["methods"][method.name]["n"] == own.count()
            assert task["methods"][method.name]["mean"] == pytest.approx(expected)
        for gap in task["comparisons"]:
            a, b = (counted.filter(method__name=gap[side]) for side in "ab")
            both = {*a.values_list("source", flat=True)} & {*b.values_list("source", flat=True)}
            a, b = a.filter(source__in=both), b.filter(source__in=both)
            assert gap["difference"] == pytest.approx(mean(a) - mean(b))
            assert (gap["answers"], gap["shared"]) == (a.count() + b.count(), True)


def test_a_methods_figures_do_not_move_when_another_method_leaves():
    study = answered_study(3000)
    before = study_report(study)
    study.methods.filter(name="cv").delete()
    after = study_report(study)
    for name, task in after["tasks"].items():
        assert task["methods"]["greedy"]["mean"] == before["tasks"][name]["methods"]["greedy"]["mean"]
        assert task["comparisons"][0]["difference"] == before["tasks"][name]["comparisons"][0]["difference"]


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
        (Estimate(0.03, -0.24, 0.3, 0.8), 0.9, "No clear difference; a gap of up to 0.30 points cannot be ruled out."),
        (Estimate(0.2, 0.01, 0.39, 0.04), 0.12, "No clear difference once the number of comparisons is allowed for"),
        (Estimate(-0.5, -0.7, -0.3, 0.001), 0.003, "b was rated more similar than a, by 0.30 to 0.70 points."),
        (Estimate(0.5), None, "Not enough data"),
    ],
)
def test_a_verdict_says_no_more_than_the_interval(gap, p, verdict):
    assert _comparison(Gap(READY_MADE["similarity"].measures[0], "a", "b", gap), p)["verdict"].startswith(verdict)


@pytest.mark.parametrize("state", [State.OPEN, State.PAUSED])
def test_a_study_that_is_not_closed_has_intervals_but_no_p_value_or_winner(state):
    report = study_report(answered_study(3000, state=state))
    for findings in (report, report["with_excluded"]):
        assert [gap["p"] for gap in findings["validated_comparisons"]] == [None] * 3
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


def test_methods_are_compared_on_the_validated_rate():
    report = study_report(answered_study(3000))
    rates = {method: figures["validated_rate"]["mean"] for method, figures in report["validated"].items()}
    gap = report["validated_comparisons"][1]
    assert gap["low"] < gap["difference"] == pytest.approx(rates["greedy"] - rates["cv"])
    assert gap["verdict"].startswith("greedy had a higher validated rate than cv, by ")


def test_an_import_of_successes_alone_reports_validity_and_no_rate():
    study = answered_study()
    study.methods.update(attempted=None)
    figures = study_report(study)["validated"]["cv"]
    assert figures["success_rate"]["mean"] is figures["validated_rate"]["mean"] is None
    assert 0 < figures["validity"]["low"] < figures["validity"]["high"] < 1
    assert {gap["figure"] for gap in study_report(study)["validated_comparisons"]} == {"validity"}


def test_there_is_no_validity_while_the_label_task_has_no_answers():
    study = answered_study()
    study.answers.filter(question=READY_MADE["label"].code).delete()
    assert study_report(study)["validated"]["cv"]["validity"]["mean"] is None


def test_different_victims_are_warned_of():
    study = answered_study(3000)
    assert study_report(study)["warnings"] == []
    study.methods.filter(name="cv").update(victim="bert")
    assert "different victims (imdb-cnn, bert)" in study_report(study)["warnings"][0]


def test_a_pair_with_few_shared_sources_is_compared_on_all_its_answers_and_says_so():
    study = answered_study(3000)
    study.answers.filter(question=READY_MADE["lineup"].code, method__name="cv", source__gt=8).delete()
    report = study_report(study)
    lineup, means = report["tasks"]["lineup"], report["tasks"]["lineup"]["methods"]
    assert (lineup["pooled"], report["tasks"]["similarity"]["pooled"]) == (True, False)
    assert [gap["shared"] for gap in lineup["comparisons"]] == [True, False, False]
    assert lineup["comparisons"][1]["difference"] == pytest.approx(means["greedy"]["mean"] - means["cv"]["mean"])
    [warning] = report["warnings"]
    assert "(greedy and cv; global and cv) share fewer than 10 judged sources for line-up" in warning


def test_the_figures_are_the_same_to_the_last_digit_however_the_rows_are_stored():
    study = answered_study()
    before = study_report(study)
    study.answers.filter(value=1).update(value=1)  # PostgreSQL moves a row that it updates
    assert study_report(study) == before
