"""Whether metrics and judges agree with people, and the forms that add them."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.forms import errors_as_messages
from advstudy.dashboard.pages import launched_study
from advstudy.downloads import chart_export, judgements_file, study_file
from annotation.analysis.model_agreement.schema import MeasureAgreement, ValidityThresholds
from annotation.analysis.model_agreement.thresholds import VALID_SHARE
from annotation.models import Study
from annotation.questions.measures import Measure, QuestionRole
from annotation.reports import model_tables
from annotation.reports.charts.model_agreement import agreement_charts
from annotation.reports.model_agreement import study_model_agreement
from annotation.services.judging import prompt_keys, start_judging, unfinished_jobs
from annotation.services.scoring import start_scoring
from attacks.engine.metrics.registry import METRICS
from attacks.models import Run
from attacks.services import catalogue


class ValidShareForm(forms.Form):
    valid = forms.FloatField(
        label="Share of valid examples wanted, in %", min_value=100 * VALID_SHARE.low, max_value=100 * VALID_SHARE.high
    )


@reader
def model_agreement(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = launched_study(pk)
    measures = sorted(study.questionnaire.measures, key=lambda measure: measure.role is not QuestionRole.MEANING)
    chosen = [measure for measure in measures if measure.key == request.GET.get("measure")] or measures[:1]
    form = ValidShareForm({"valid": request.GET.get("valid", f"{100 * VALID_SHARE.default:g}")})
    share = form.cleaned_data["valid"] / 100 if form.is_valid() else VALID_SHARE.default
    agreement = study_model_agreement(study, valid_share=share, only=[measure.key for measure in chosen])
    section = _section(chosen[0], agreement["measures"][chosen[0].key], study) if chosen else {"charts": {}}
    if chart := request.GET.get("svg"):
        return study_file(study, chart, chart_export(section["charts"], chart))
    context = {
        "study": study,
        "report": agreement,
        "measures": measures,
        "form": form,
        "jobs": unfinished_jobs(study).standalone(),
        "half_done": study.metrics.filter(complete=False),
        **section,
        **_thresholds(study, agreement["validity"]),
        **(_offers(study) if request.user.is_staff else {}),
    }
    return render(request, "dashboard/results/model_agreement.html", context)


@researcher
@require_POST
def add(request: HttpRequest, pk: int) -> HttpResponse:
    study = launched_study(pk)
    with errors_as_messages(request):
        if "endpoint" in request.POST:
            job = start_judging(study, endpoint=request.POST.get("endpoint", ""))
        else:
            job = start_scoring(study, metrics=request.POST.getlist("metrics"))
        return redirect("dashboard:job", job.pk)
    return redirect("dashboard:model_agreement", pk)


@reader
def judgements(request: HttpRequest, pk: int, extension: str) -> StreamingHttpResponse:
    return judgements_file(launched_study(pk), extension)


def _section(measure: Measure, found: MeasureAgreement, study: Study) -> dict[str, Any]:
    overview, *scatters = agreement_charts(study, found)
    return {
        "measure": measure,
        "charts": {chart.name: chart for chart in (overview, *scatters)},
        "overview": overview,
        "ceiling": model_tables.ceiling_in_words(found),
        "means": model_tables.means_by_method(found),
        "models": [
            {**model, "chart": chart, "order": model_tables.order_in_words(model["order"])}
            for model, chart in zip(found["models"], scatters, strict=True)
        ],
    }


def _thresholds(study: Study, validity: ValidityThresholds | None) -> dict[str, Any]:
    if validity is None:
        return {}
    like = Run.objects.filter(pk__in=study.methods.values("run"), job_group__local=False).last()

    def attack_form(constraint: str) -> str:
        query = {"constraint": constraint} | ({"like": like.pk} if like else {})
        return f"{reverse('dashboard:run_new')}?{urlencode(query)}"

    offered = catalogue.metrics()
    return {
        "validity": model_tables.validity_in_words(validity),
        "thresholds": [
            {**each, "link": each["constraint"] and each["name"] in offered and attack_form(each["constraint"])}
            for each in validity["thresholds"]
        ],
    }


def _offers(study: Study) -> dict[str, Any]:
    endpoints = catalogue.chat_endpoints()
    return {
        "metrics": [(name, METRICS[name].summary if name in METRICS else "") for name in catalogue.metrics()],
        "endpoints": [(name, endpoint.model) for name, endpoint in endpoints.items()],
        "prompts": len(prompt_keys(study)) if endpoints else 0,
    }
