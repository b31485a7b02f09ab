from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from advstudy.dashboard.access import researcher
from advstudy.dashboard.forms import errors_into
from advstudy.dashboard.studies.form import StudyForm
from annotation.design.plan import sketch_study
from annotation.design.sizing import texts_needed
from annotation.design.study_templates import TEMPLATES
from annotation.design.successes import MOST_RUNS
from annotation.models import Study
from annotation.services.studies import create_study, draft, update_study
from annotation.views.numbers import whole_number
from attacks.errors import InputError
from attacks.models import Run, Status
from attacks.services.comparability import same_setup


@researcher
def new(request: HttpRequest) -> HttpResponse:
    template = _template_in(request.GET)
    finished = Run.objects.filter(status=Status.DONE).select_related("dataset").order_by("pk")
    asked = _run_ids(request)
    runs = list(finished.filter(pk__in=asked)) if asked or request.POST else _latest_batch(finished.last())
    if len(runs) < len(asked):
        messages.warning(request, "Runs that have not finished were left out.")
    study = draft(template, name=", ".join(dict.fromkeys(run.method for run in runs))[:200])
    form = StudyForm(request.POST or None, study=study, runs=runs)
    if "template" in request.POST:
        template, typed = _template_in(request.POST), form.typed()
        study = draft(template)
        form = StudyForm(study=study, runs=runs)
        form.initial.update(typed)
    elif _is_saving(request, form):
        with errors_into(form):
            return redirect("dashboard:study", create_study(runs=form.cleaned_data["runs"], **form.settings()).pk)
    return _page(request, form, study, runs, templates=TEMPLATES, template=template, has_runs=finished.exists())


@researcher
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if study.series and not study.frozen:
        return redirect("dashboard:study_next_wave", pk)
    ticked = Run.objects.filter(status=Status.DONE, pk__in=_run_ids(request)) if request.POST else study.runs.all()
    runs = list(ticked.select_related("dataset"))
    form = StudyForm(request.POST or None, study=study, runs=runs)
    if _is_saving(request, form):
        with errors_into(form):
            update_study(study, runs=form.cleaned_data.get("runs"), **form.settings())
            return redirect("dashboard:study", pk)
    return _page(request, form, study, runs, has_runs=True)


def _template_in(values: QueryDict) -> str:
    return next((name for name in TEMPLATES if name == values.get("template")), "recommended")


def _run_ids(request: HttpRequest) -> set[int]:
    values = (request.POST or request.GET).getlist("runs")[: MOST_RUNS + 1]
    return set(filter(None, map(whole_number, values)))


def _latest_batch(last: Run | None) -> list[Run]:
    """The newest run of each method on the texts and victim that were attacked last, by the same rules."""
    if last is None:
        return []
    alike = Run.objects.filter(status=Status.DONE, dataset=last.dataset, victim=last.victim, count=last.count)
    return list(
        {run.method: run for run in alike.select_related("dataset").order_by("pk") if same_setup(run, last)}.values()
    )[:MOST_RUNS]


def _is_saving(request: HttpRequest, form: StudyForm) -> bool:
    return form.is_valid() and "plan" not in request.POST


def _page(request: HttpRequest, form: StudyForm, study: Study, runs: list[Run], **context: Any) -> HttpResponse:
    context |= {"form": form, "study": study, "sections": form.sections()}
    if form.frozen:
        return render(request, "dashboard/studies/form.html", context)
    difference = form.fields["difference"].initial
    if form.is_valid():
        runs, difference = list(form.cleaned_data["runs"]), form.cleaned_data["difference"]
        with errors_into(form):
            study = draft(**form.settings())
            study.full_clean()
    if runs and not form.errors:
        try:
            context["plan"] = plan = sketch_study(study, runs)
            context["needed"] = texts_needed(plan, difference) if difference else None
        except InputError as error:
            context["refusal"] = error
    return render(request, "dashboard/studies/form.html", context)
