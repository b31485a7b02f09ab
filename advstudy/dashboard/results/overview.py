"""The results page."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from advstudy.dashboard.access import reader
from advstudy.downloads import chart_export, study_file
from annotation.analysis.schema import Comparison, Report
from annotation.models import ORIGINAL, Study
from annotation.models.volunteers import FLAGGED
from annotation.questions import LABEL_TASK, MEANING_TASK, TASKS
from annotation.reports import tables
from annotation.reports.charts.progress import progress_chart
from annotation.reports.charts.results import report_charts
from annotation.reports.studies import study_report


@reader
def results(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = get_object_or_404(Study, pk=pk)
    if not study.launched:
        return render(request, "dashboard/results/unlaunched.html", {"study": study})
    report = study_report(study)
    charts = report_charts(report)
    if progress := progress_chart(study, report["counts"]["answers"]):
        charts[progress.name] = progress
    if chart := request.GET.get("svg"):
        return study_file(study, chart, chart_export(charts, chart))
    context = {
        "study": study,
        "report": report,
        "charts": charts,
        "tasks": [_task_section(report, task) | {"chart": charts[task]} for task in report["tasks"]],
        "top_ratings": tables.TOP_RATINGS,
        "uses_labels": LABEL_TASK in study.tasks,
        "has_d_prime": any(task.has_false_alarms for task in study.tasks),
        "flagged": study.volunteers.filter(FLAGGED, excluded=False).count(),
        "unrepresented": tables.unrepresented(report),
        "exclusions": tables.with_and_without_exclusions(report),
        "truth": tables.against_truth(report, study.simulation["effects"]) if study.simulation else None,
    }
    return render(request, "dashboard/results/overview.html", context)


def _task_section(report: Report, task: str) -> dict[str, Any]:
    measure, result = TASKS[task].measure, report["tasks"][task]

    def line(comparison: Comparison) -> dict[str, Any]:
        other = measure.originals.lower() if comparison["b"] == ORIGINAL else comparison["b"]
        p = tables.show_p(comparison["p"])
        return {
            **comparison,
            "pair": f"{comparison['a']} − {other}",
            "figure": "" if comparison["difference"] is None else tables.show_difference(task, comparison),
            "p": "" if comparison["p"] is None else (f"p {p}" if "<" in p else f"p = {p}").replace(" ", "\N{NBSP}"),
        }

    return {
        "name": task,
        "measure": measure,
        "rates_meaning": task == MEANING_TASK.name,
        "result": result,
        "comparisons": [line(comparison) for comparison in result["comparisons"]],
        "against_originals": [line(comparison) for comparison in result["against_originals"]],
    }
