"""Runs side by side."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from advstudy.dashboard.access import reader
from advstudy.dashboard.pages import with_ticked_runs
from advstudy.downloads import chart_export, download, paper_table_file
from attacks.engine.metrics.placement import PLACEMENT_FIGURES
from attacks.models import Run
from attacks.services.comparability import own_settings
from attacks.services.comparison import PLACED_EXAMPLES, compare_runs, comparison_table


@reader
@with_ticked_runs
def run_compare(request: HttpRequest, runs: list[Run]) -> HttpResponseBase:
    comparison = compare_runs(runs)
    if chart := request.GET.get("svg"):
        return download(chart_export(comparison.charts, chart), f"runs {chart}")
    if extension := request.GET.get("download"):
        return paper_table_file(comparison_table(comparison), "comparison", extension)
    context = vars(comparison) | {"placed": PLACED_EXAMPLES, "placement_figures": PLACEMENT_FIGURES.values()}
    context["rows"] = [(run, summary, own_settings(run, runs)) for run, summary in comparison.rows]
    return render(request, "dashboard/results/runs.html", context)
