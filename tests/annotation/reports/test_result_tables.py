import pytest

from annotation.reports.paragraph import methods_paragraph
from annotation.reports.result_tables import by_measure, side_by_side, with_and_without_exclusions
from annotation.reports.studies import study_report
from tests.annotation.answered import answered_study


def figures(table):
    return [row[1:] for row in table.rows]


@pytest.mark.parametrize("name", ["Label kept", "Validity", "Success rate"])
def test_a_question_that_is_named_like_another_figure_changes_no_figure(db, name):
    report = study_report(answered_study())

    def tables():
        return [by_measure(report), side_by_side({"All": report}), with_and_without_exclusions(report)]

    expected = list(map(figures, tables()))
    for findings in (report, report["with_excluded"]):
        findings["tasks"]["similarity"]["measure"]["name"] = name

    assert list(map(figures, tables())) == expected


def test_the_paragraph_gives_the_agreement_on_each_of_two_questions_with_one_title(db):
    study = answered_study()
    report = study_report(study)
    for key, alpha in {"similarity": 0.71, "label": 0.72}.items():
        report["tasks"][key]["alpha"], report["tasks"][key]["measure"]["title"] = alpha, "Quality"

    paragraph = methods_paragraph(study, report)

    assert "0.71 (quality)" in paragraph and "0.72 (quality)" in paragraph
