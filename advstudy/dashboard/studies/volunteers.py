"""Who is asked in, who took part, and whose answers count."""

from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.pages import page_of
from advstudy.dashboard.studies.actions import button
from advstudy.downloads import download
from annotation.models import Answer, Kind, Study, Volunteer
from annotation.models.volunteers import FLAGGED
from annotation.reports.exports import RowStream
from annotation.services import exclusions
from annotation.services.studies import invite as make_invitations
from annotation.views.links import invitation_link
from annotation.views.numbers import whole_number
from attacks.errors import InputError

PAGE_SIZE = 50
GROUPS = {
    "all": ("All", Q()),
    "flagged": ("Flagged", FLAGGED),
    "excluded": ("Excluded", Q(excluded=True)),
}


@reader
def volunteers(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    group = request.GET.get("show", "") if request.GET.get("show") in GROUPS else "all"
    page = page_of(request, study.volunteers.filter(GROUPS[group][1]), PAGE_SIZE)
    answers = Answer.objects.filter(volunteer__in=list(page)).values("volunteer")
    work = answers.annotate(count=Count("pk", filter=Q(kind=Kind.DATA)), ms=Sum("active_ms"))
    done = {row["volunteer"]: (row["count"], row["ms"] / 60_000) for row in work}
    context = {
        "study": study,
        "page": page,
        "rows": [(volunteer, *done.get(volunteer.pk, (0, 0))) for volunteer in page],
        "groups": [(name, title) for name, (title, _) in GROUPS.items()],
        "group": group,
    }
    return render(request, "dashboard/studies/volunteers.html", context)


@researcher
@require_POST
def exclude(request: HttpRequest, pk: int) -> HttpResponse:
    volunteer = get_object_or_404(Volunteer, pk=pk, study__in=Study.objects.all())
    change = exclusions.reinstate if request.POST.get("excluded") == "0" else exclusions.exclude
    try:
        change(volunteer, reason=request.POST.get("reason", ""), by=request.user.get_username())
    except InputError as error:
        messages.error(request, str(error))
    return redirect("dashboard:volunteer_record", pk)


@button
def invite(request: HttpRequest, study: Study) -> None:
    make_invitations(study, count=whole_number(request.POST.get("count")) or 0)
    messages.success(request, "The invitations are ready to download.")


@researcher
def invitations(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = get_object_or_404(Study, pk=pk)
    rows = ((invitation_link(request, token), used) for token, used in study.invitations.values_list("token", "used"))
    return download(RowStream(["link", "used"], rows).export("csv"), f"{study} invitations")
