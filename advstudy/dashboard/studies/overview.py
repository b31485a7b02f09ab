from typing import Any
from urllib.parse import urlsplit

import segno
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.pages import page_of
from advstudy.dashboard.studies.questions import listed_questions
from annotation.design.plan import plan_study
from annotation.models import Study
from annotation.reports.agreement import annotator_progress
from annotation.services.counts import count_answers
from annotation.services.progress import shares_dealt, tally
from annotation.views.links import entry_link, invitation_link
from attacks.errors import InputError
from attacks.formats.cautions import victim_warnings

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@reader
def studies(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Study.objects.all())
    rows = [(study, count_answers(study)) for study in page]
    return render(request, "dashboard/studies/list.html", {"page": page, "rows": rows})


@reader
def study(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if study.launching:
        return redirect("dashboard:job", study.launch_job_id)
    context: dict[str, Any] = {"study": study}
    if not study.launched:
        try:
            plan = plan_study(study)
            context |= {"plan": plan, "questions": listed_questions(study, plan.shares)}
        except InputError as error:
            context |= {"refusal": error, "questions": listed_questions(study, {})}
        return render(request, "dashboard/studies/draft.html", context)
    link = entry_link(request, study)
    methods, shares = list(study.methods.all()), shares_dealt(study)
    context |= {
        "tally": tally(study),
        "methods": methods,
        "warnings": victim_warnings(method.victim for method in methods),
        "shares": shares,
        "questions": listed_questions(study, shares),
        "link": link,
        "link_is_local": urlsplit(link).hostname in LOOPBACK,
        "invitations": study.invitations.count(),
        "invitations_used": study.invitations.exclude(volunteer=None).count(),
    }
    if study.annotators and not study.simulated:
        links = [invitation_link(request, invitation.token) for invitation in study.invitations.all()]
        context["annotators"] = list(zip(annotator_progress(study), links, strict=True))
    return render(request, "dashboard/studies/launched.html", context)


@researcher
def qr_code(request: HttpRequest, pk: int) -> HttpResponse:
    response = HttpResponse(content_type="image/svg+xml")
    code = segno.make_qr(entry_link(request, get_object_or_404(Study, pk=pk)))
    code.save(response, kind="svg", scale=16, light="#fff")  # type: ignore[arg-type]
    return response
