from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.forms import errors_into
from advstudy.dashboard.pages import PAGE_SIZE, confirm_deletion, effect_of_deleting, page_of
from advstudy.dashboard.run_form import RunForm
from advstudy.dashboard.run_queries import run_queries
from advstudy.downloads import download, require_format
from annotation.views.numbers import whole_number
from attacks.engine.classes import in_words
from attacks.engine.presets import SYNONYMS
from attacks.engine.recipes import Recipe
from attacks.models import Dataset, Example, Outcome, Run
from attacks.services.deletion import delete_run
from attacks.services.exports import RUN_FORMATS, export_run
from attacks.services.runs import cancel_run, rename_run, start_runs, texts_taken_from
from attacks.services.scores import metric_rows
from attacks.services.summaries import summarise, summary_of
from attacks.services.transfer import transfer_cell


class NameForm(forms.Form):
    name = forms.CharField(help_text="Comparisons and new studies use it to tell runs of one method apart.")


@reader
def runs(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Run.objects.visible())
    picked = set(filter(None, map(whole_number, request.GET.getlist("runs"))))
    context = {
        "page": page,
        "rows": summarise(page).items(),
        "live": any(run.unfinished for run in page),
        "picked": picked,
        "picked_elsewhere": sorted(picked - {run.pk for run in page}),
    }
    return render(request, "dashboard/runs.html", context)


@researcher
def run_new(request: HttpRequest) -> HttpResponse:
    like = _asked_for(request, "like", Run.objects.filter(job_group__local=False, pairs_from=""))
    texts_of = texts_taken_from(like) if like else _asked_for(request, "texts_of", Run.objects.visible())
    datasets = Dataset.objects.ready()
    dataset = texts_of.dataset if texts_of else _asked_for(request, "dataset", datasets) or datasets.first()
    form = RunForm(request.POST or None, dataset=dataset, texts_of=texts_of, like=like)
    form.suggest(request.GET.get("constraint", ""))
    if form.is_valid():
        with errors_into(form):
            started = start_runs(**form.arguments())
            return redirect(f"{reverse('dashboard:runs')}?{urlencode([('runs', run.pk) for run in started])}")
    return render(request, "dashboard/run_new.html", {"form": form})


def _asked_for(request: HttpRequest, name: str, rows: QuerySet) -> Any:
    pk = whole_number(request.GET.get(name))
    return get_object_or_404(rows, pk=pk) if pk else None


@reader
def run(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible(), pk=pk)
    summary = summary_of(run)
    outcome = Outcome(asked) if (asked := request.GET.get("outcome")) in Outcome.values else Outcome.SUCCESSFUL
    counts = [summary.successful, summary.failed, summary.skipped, summary.errors]
    examples = run.examples.filter(outcome=outcome).order_by("position")
    context = {
        "run": run,
        "summary": summary,
        "outcome": outcome,
        "tabs": [(*choice, count) for choice, count in zip(Outcome.choices, counts, strict=True)],
        "page": page_of(request, examples),
        "metrics": metric_rows([run]),
        "transfer": transfer_cell(run.source, run.victim, run)["transfer"] if run.source else None,
        "facts": [(name, value) for name, value in _facts(run) if value not in (None, "")],
    }
    return render(request, "dashboard/run.html", context)


def _facts(run: Run) -> Iterator[tuple[str, object]]:
    yield "Victim", run.victim
    yield "Its fingerprint", run.victim_fingerprint
    yield "Labels, as its classes", in_words(run.class_map)
    yield "Method", run.recipe.get("method", run.method)
    if run.made_elsewhere:
        yield "Shown, as the other tool wrote it", " and ".join(run.text_form.changes)
    if not (recipe := run.recipe):
        return
    yield "Its settings", ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in recipe["parameters"].items())
    yield "Preset", recipe["preset"]
    edits = recipe.get("edits", Recipe.edits)
    yield "Kinds of edit", ", ".join(edits)
    yield "Candidate words", recipe["lexicon"] if SYNONYMS in edits else None
    yield "Their version", run.lexicon_version
    yield "Constraints", ", ".join(recipe["constraints"])
    yield "Most words changed", f"{recipe['max_rate'] * 100:g}%"
    yield "Target class", recipe["target"]
    yield "Least confidence in the new class", recipe.get("min_confidence")
    yield "Most queries a text", recipe["query_budget"]
    yield "Most seconds a text", recipe["deadline"]
    yield "Successes to stop at", run.stop_after
    yield "Seed", recipe["seed"]
    yield "Version of advstudy", run.version


@reader
def example(request: HttpRequest, pk: int) -> HttpResponse:
    examples = Example.objects.filter(run__in=Run.objects.visible()).select_related("run", "text")
    example = get_object_or_404(examples, pk=pk)
    others = examples.filter(text=example.text).exclude(pk=pk).order_by("-run_id")[:PAGE_SIZE]
    scores = example.scores.filter(metric__complete=True).select_related("metric").order_by("metric")
    return render(request, "dashboard/example.html", {"example": example, "others": others, "scores": scores})


@reader
def run_export(request: HttpRequest, pk: int, extension: str) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.visible(), pk=pk)
    require_format(extension, RUN_FORMATS)
    return download(export_run(run, extension), run.name)


@researcher
@require_POST
def run_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_run(get_object_or_404(Run.objects.visible(), pk=pk))
    return redirect("dashboard:run", pk)


@researcher
def run_rename(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible(), pk=pk)
    form = NameForm(request.POST or None, initial={"name": run.name})
    if form.is_valid():
        with errors_into(form):
            rename_run(run, form.cleaned_data["name"])
            return redirect("dashboard:run", pk)
    return render(request, "dashboard/form_page.html", {"form": form, "title": "Rename the run"})


@researcher
def run_delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.visible(), pk=pk)
    lost = f"Its examples ({run.examples.count():,}) will be lost. {effect_of_deleting([run])}"
    back = reverse("dashboard:run", args=[pk])
    return confirm_deletion(request, run, delete_run, lost=lost, back=back, then="dashboard:runs")


urlpatterns = [
    path("runs/", runs, name="runs"),
    path("runs/new/", run_new, name="run_new"),
    path("runs/new/queries/", run_queries, name="run_queries"),
    path("runs/<int:pk>/", run, name="run"),
    path("runs/<int:pk>/export.<slug:extension>", run_export, name="run_export"),
    path("runs/<int:pk>/cancel/", run_cancel, name="run_cancel"),
    path("runs/<int:pk>/rename/", run_rename, name="run_rename"),
    path("runs/<int:pk>/delete/", run_delete, name="run_delete"),
    path("runs/examples/<int:pk>/", example, name="example"),
]
