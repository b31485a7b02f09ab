"""Runs side by side."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from advstudy.dashboard.access import reader
from advstudy.dashboard.downloads import download
from advstudy.dashboard.results.responses import chart_export
from annotation.reports.runs import PLACED_EXAMPLES, compare_runs
from attacks.models import Run

MOST_RUNS = 20


class RunChoice(forms.Form):
    # Not a model field, which would pass a number too large for SQLite on to it.
    runs = forms.MultipleChoiceField(choices=lambda: Run.objects.visible().values_list("pk", "name"))


@reader
def run_compare(request: HttpRequest) -> HttpResponseBase:
    form = RunChoice(request.GET)
    runs = list(Run.objects.filter(pk__in=form.cleaned_data["runs"]).order_by("pk")) if form.is_valid() else []
    if not 1 <= len(runs) <= MOST_RUNS:
        messages.error(request, f"Tick the runs to compare, up to {MOST_RUNS} of them.")
        return redirect("dashboard:runs")
    comparison = compare_runs(runs)
    if chart := request.GET.get("svg"):
        return download(chart_export(comparison.charts, chart), f"runs {chart}")
    return render(request, "dashboard/results/runs.html", vars(comparison) | {"placed": PLACED_EXAMPLES})
