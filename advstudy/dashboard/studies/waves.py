"""Drafting a launched study's next wave."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from advstudy.dashboard.access import researcher
from advstudy.dashboard.forms import errors_into
from advstudy.dashboard.studies.actions import on_study
from advstudy.dashboard.studies.form import NOT_FOR_EXPERTS, annotators_field, runs_field
from annotation.design.plan import sketch_study
from annotation.models import State, Study
from annotation.services.waves import draft_wave, drafted_wave, next_name, unsaved_wave
from attacks.errors import InputError

RECRUITING = ("entry", "lease_minutes", "panel_parameter", *Study.EXITS)


class WaveForm(forms.Form):
    def __init__(self, data: Any, *, model: Study) -> None:
        """`model` is the wave's draft, or the wave that it will be copied from."""
        super().__init__(data)
        left_out = ("annotators", *(NOT_FOR_EXPERTS if model.annotators else ()))
        names = [name for name in ("new_texts", *Study.BY_WAVE) if name not in left_out]
        fields = forms.fields_for_model(Study, names, widgets={"entry": forms.RadioSelect})
        self.fields = {"name": fields["name"], "runs": runs_field([run.pk for run in model.runs.all()])} | fields
        self.initial = {name: getattr(model, name) for name in names}
        if model.annotators:
            self.fields["annotators"] = annotators_field(model)
        if model.launched:
            self.initial |= {"name": next_name(model), "new_texts": bool(model.annotators)}


@researcher
@on_study
def next_wave(request: HttpRequest, study: Study) -> HttpResponse:
    if not (draft := drafted_wave(study)):
        study.require_launched()
    last = study.waves.last()
    model = draft or last or study
    form = WaveForm(request.POST or None, model=model)
    if form.is_valid() and "plan" not in request.POST:
        with errors_into(form):
            return redirect("dashboard:study", draft_wave(study, **form.cleaned_data).pk)
    context = {
        "study": study,
        "title": "Follow this study up" if (closed := last and last.state == State.CLOSED) else "Add a wave",
        "closed": closed,
        "form": form,
        "design": [field for field in form if field.name not in RECRUITING],
        "recruiting": [field for field in form if field.name in RECRUITING],
    }
    return render(request, "dashboard/studies/wave.html", context | _plan(form, model))


def _plan(form: WaveForm, model: Study) -> dict[str, Any]:
    if form.errors:
        return {}
    settings = dict(form.cleaned_data if form.is_bound else form.initial)
    runs = list(settings.pop("runs", model.runs.select_related("dataset")))
    with errors_into(form):
        wave = unsaved_wave(model, **settings)
        if form.is_bound:
            wave.full_clean()
        try:
            return {"plan": sketch_study(wave, runs)} if runs else {}
        except InputError as error:
            return {"refusal": error}
    return {}
