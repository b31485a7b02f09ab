"""Runs side by side."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from advstudy.dashboard.access import reader
from advstudy.downloads import chart_export, download
from annotation.views.numbers import whole_number
from attacks.engine.metrics.placement import PLACEMENT_FIGURES
from attacks.models import Run
from attacks.services.comparability import own_settings
from attacks.services.comparison import PLACED_EXAMPLES, compare_runs

MOST_RUNS = 20


@reader
def run_compare(request: HttpRequest) -> HttpResponseBase:
    asked = list(filter(None, map(whole_number, request.GET.getlist("runs"))))
    runs = list(Run.objects.visible().filter(pk__in=asked).order_by("pk"))
    if not 1 <= len(runs) <= MOST_RUNS:
        messages.error(request, f"Tick the runs to compare, up to {MOST_RUNS} of them.")
        return redirect("dashboard:runs")
    comparison = compare_runs(runs)
    if chart := request.GET.get("svg"):
        return download(chart_export(comparison.charts, chart), f"runs {chart}")
    context = vars(comparison) | {"placed": PLACED_EXAMPLES, "placement_figures": PLACEMENT_FIGURES.values()}
    context["rows"] = [(run, summary, own_settings(run, runs)) for run, summary in comparison.rows]
    return render(request, "dashboard/results/runs.html", context)
