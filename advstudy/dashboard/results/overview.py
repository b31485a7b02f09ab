"""The results page."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from advstudy.dashboard.access import reader
from advstudy.downloads import chart_export, study_file
from annotation.analysis.schema import HEADLINES, Comparison, Report, TaskResult, measure_with, measured
from annotation.models import ORIGINAL, Study
from annotation.questions.measures import Measure, QuestionRole
from annotation.reports import captions, result_tables, surveys
from annotation.reports.charts.results import ratings_chart_name
from annotation.reports.charts.studies import study_charts
from annotation.reports.studies import study_report
from annotation.services.progress import tally
from attacks.formats.charts.canvas import Chart

WRITTEN_SHOWN = 20


@reader
def results(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = get_object_or_404(Study, pk=pk)
    if not study.launched:
        return render(request, "dashboard/results/unlaunched.html", {"study": study})
    report = study_report(study)
    counts = tally(study)
    charts = study_charts(study, report, counts.answers)
    if chart := request.GET.get("svg"):
        return study_file(study, chart, chart_export(charts, chart))
    context = {
        "study": study,
        "report": report,
        "charts": charts,
        "tally": counts,
        "without_figure": counts.answers.counted - report["counts"]["answers"] if _may_give_none(study) else 0,
        **report_sections(report, charts),
        "meaning": measure_with(report, QuestionRole.MEANING),
        "uses_labels": measure_with(report, QuestionRole.LABEL),
        "has_d_prime": any(task.has_false_alarms for task in study.tasks),
        **_survey_sections(study, charts, request.GET.get("split", "")),
        "exclusions": result_tables.with_and_without_exclusions(report),
        "truth": result_tables.against_truth(report, study.simulation["effects"]) if study.simulation else None,
    }
    return render(request, "dashboard/results/overview.html", context)


def _may_give_none(study: Study) -> bool:
    """Whether an answer can give no figure. If none can, two counts differ only by answers that came in between."""
    return not all(question.measures and question.is_its_value for task in study.tasks for question in task.questions)


def _survey_sections(study: Study, charts: dict[str, Chart], split: str) -> dict[str, Any]:
    grouping = surveys.grouping_questions(study)
    written = [question for question in study.questionnaire.questions.values() if question.is_written]
    return {
        "surveys": [(question, charts[key]) for key, question in grouping.items()],
        "split": split,
        "split_table": result_tables.side_by_side(surveys.split_reports(study, split)) if split in grouping else None,
        "written": [(question, surveys.written_answers(study, question)[:WRITTEN_SHOWN]) for question in written],
    }


def report_sections(report: Report, charts: dict[str, Chart]) -> dict[str, Any]:
    return {
        "tasks": [_section(measure, result, charts) for measure, result in measured(report)],
        "validated_comparisons": [_line(HEADLINES[c["figure"]], c) for c in report["validated_comparisons"]],
        "cautions": [*captions.unvalidated(report), *captions.left_out(report), *captions.unrepresented(report)],
    }


def _section(measure: Measure, result: TaskResult, charts: dict[str, Chart]) -> dict[str, Any]:
    return {
        "chart": charts[measure.key],
        "measure": measure,
        "ratings": charts.get(ratings_chart_name(measure)),
        "result": result,
        "partial": captions.partly_represented(result),
        "comparisons": [_line(measure, comparison) for comparison in result["comparisons"]],
        "against_originals": [_line(measure, comparison) for comparison in result["against_originals"]],
    }


def _line(measure: Measure, comparison: Comparison) -> dict[str, Any]:
    other = measure.originals.lower() if comparison["b"] == ORIGINAL else comparison["b"]
    p = result_tables.show_p(comparison["p"])
    return {
        **comparison,
        "pair": f"{comparison['a']} − {other}",
        "figure": "" if comparison["difference"] is None else result_tables.show_difference(measure, comparison),
        "p": "" if comparison["p"] is None else (f"p {p}" if "<" in p else f"p = {p}").replace(" ", "\N{NBSP}"),
    }
