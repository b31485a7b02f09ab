"""Checking runs that exist: against metrics, against another victim, or against several in a transfer table."""

from itertools import groupby
from operator import itemgetter

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.forms import described_choices, errors_into, option_field
from advstudy.dashboard.pages import with_ticked_runs
from advstudy.downloads import paper_table_file
from attacks.engine.metrics.registry import DEFAULT_METRICS, METRICS
from attacks.models import UNFINISHED, Run
from attacks.services import catalogue
from attacks.services.measuring import start_measuring
from attacks.services.run_options import SAMPLE_OPTIONS
from attacks.services.transfer import (
    MOST_VICTIMS,
    RATES,
    start_evaluation,
    start_transfer,
    transfer_cells,
    transfer_table,
    victims_tried,
)


def _victim_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in catalogue.victims()]


class MetricsForm(forms.Form):
    metrics = forms.MultipleChoiceField(
        choices=lambda: described_choices(catalogue.metrics(), METRICS),
        initial=DEFAULT_METRICS,
        widget=forms.CheckboxSelectMultiple,
        help_text="Those that use a model need the transformers extra. Each model is downloaded on first use, "
        "and takes up to a second for a long text.",
    )


class EvaluationForm(forms.Form):
    victim = forms.ChoiceField(choices=_victim_choices)
    class_map = option_field(SAMPLE_OPTIONS["class_map"])


class TransferForm(forms.Form):
    victims = forms.MultipleChoiceField(choices=_victim_choices, widget=forms.CheckboxSelectMultiple)


@researcher
@with_ticked_runs
def run_measure(request: HttpRequest, runs: list[Run]) -> HttpResponse:
    form = MetricsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_into(form):
            return redirect("dashboard:job", start_measuring(runs=runs, **form.cleaned_data).pk)
    lead = f"Each variant of {', '.join(f'“{run}”' for run in runs)} gets a score by each ticked metric."
    context = {"form": form, "title": "Compute metrics", "lead": lead, "submit": "Compute"}
    return render(request, "dashboard/form_page.html", context)


@researcher
def run_evaluate(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible(), pk=pk)
    form = EvaluationForm(request.POST or None, initial={"victim": run.victim})
    if form.is_valid():
        with errors_into(form):
            return redirect("dashboard:run", start_evaluation(run=run, **form.cleaned_data).pk)
    lead = f"The pairs of “{run}” are put to a victim. They make a new run, with the outcomes that it gives them."
    context = {"form": form, "title": "Evaluate on a victim", "lead": lead, "submit": "Evaluate"}
    return render(request, "dashboard/form_page.html", context)


@reader
@with_ticked_runs
def run_transfer(request: HttpRequest, runs: list[Run]) -> HttpResponseBase:
    victims = request.GET.getlist("victims")[:MOST_VICTIMS] or victims_tried(runs)
    form = TransferForm(request.POST if request.method == "POST" else None, initial={"victims": victims})
    if form.is_bound and not request.user.is_staff:
        raise PermissionDenied
    if form.is_valid():
        with errors_into(form):
            start_transfer(runs=runs, **form.cleaned_data)
            query = {"runs": [run.pk for run in runs], **form.cleaned_data}
            return redirect(reverse("dashboard:run_transfer", query=query))
    cells = transfer_cells(runs, victims)
    if extension := request.GET.get("download"):
        return paper_table_file(transfer_table(cells), "transfer", extension)
    context = {
        "form": form,
        "runs": runs,
        "cells": cells,
        "rows": [list(row) for _, row in groupby(cells, itemgetter("run"))],
        "rates": RATES,
        "live": any(cell["status"] in UNFINISHED for cell in cells),
    }
    return render(request, "dashboard/transfer.html", context)


urlpatterns = [
    path("runs/measure/", run_measure, name="run_measure"),
    path("runs/transfer/", run_transfer, name="run_transfer"),
    path("runs/<int:pk>/evaluate/", run_evaluate, name="run_evaluate"),
]
