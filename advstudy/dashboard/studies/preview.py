"""The volunteer's pages, shown to a researcher. Their forms lead on by GET, so nothing can be stored."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import override

from advstudy.dashboard.access import reader
from advstudy.dashboard.studies.actions import on_study
from annotation.design.preview import preview_steps
from annotation.models import Step, Study
from annotation.views import screens
from annotation.views.numbers import whole_number


@reader
@on_study
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    steps = preview_steps(study)  # first, so that a refusal is in the researcher's language
    with override(study.language):
        return _page(request, study, steps)


def _page(request: HttpRequest, study: Study, steps: list[Step]) -> HttpResponse:
    asked = whole_number(request.GET.get("step"))
    context: dict[str, Any] = {"title": study.title}
    if request.GET.get("consent") == "no":
        template, context["reason"] = "volunteer/turned_away.html", "declined"
    elif asked is None:
        template, context = "volunteer/consent.html", screens.consent(study)
    elif asked >= len(steps):
        template, context["finished"] = "volunteer/end.html", True
    else:
        step = steps[asked]
        step.key = str(step.position + 1)
        passed = step.item is not None and request.GET.get("choice", "") in map(str, step.item.accepted)
        template, context = screens.step(study, step, length=len(steps), passed=passed)
    context |= {"method": "get", "preview": reverse("dashboard:study", args=[study.pk])}
    return render(request, template, context)
