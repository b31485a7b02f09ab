"""Who is asked in, who took part, and whose answers count."""

from typing import IO, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.forms import errors_as_messages
from advstudy.dashboard.pages import confirm_deletion, page_of
from advstudy.dashboard.studies.actions import button
from advstudy.downloads import download
from annotation.models import Study, Volunteer
from annotation.reports.exports import RowStream
from annotation.services import exclusions, panel_statuses
from annotation.services.counts import count_volunteers, volunteers_who, with_work_done
from annotation.services.erasure import withdraw
from annotation.services.studies import invite as make_invitations
from annotation.views.links import invitation_link
from annotation.views.numbers import whole_number
from attacks.errors import InputError

PAGE_SIZE = 50
GROUPS = {
    "joined": "All",
    "counted": "Counted",
    "flagged": "Flagged",
    "unanswered": "No answers",
    "excluded": "Excluded",
}


@reader
def volunteers(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    group = request.GET.get("show", "") if request.GET.get("show") in GROUPS else "joined"
    page = page_of(request, volunteers_who(group, study), PAGE_SIZE)
    people = count_volunteers(study)
    context = {
        "study": study,
        "page": page,
        "rows": with_work_done(study.volunteers.filter(pk__in=[volunteer.pk for volunteer in page])),
        "groups": [(name, title, getattr(people, name)) for name, title in GROUPS.items()],
        "group": group,
    }
    return render(request, "dashboard/studies/volunteers.html", context)


@researcher
@require_POST
def exclude_ticked(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    ticked = [number for number in map(whole_number, request.POST.getlist("volunteers")) if number]
    with errors_as_messages(request):
        reason, by = request.POST.get("reason", ""), request.user.get_username()
        messages.success(request, f"Excluded {_listed(exclusions.exclude_many(study, ticked, reason=reason, by=by))}.")
    return redirect("dashboard:study_volunteers", pk)


@button
def read_statuses(request: HttpRequest, study: Study) -> None:
    if "file" not in request.FILES:
        raise InputError("Choose the file that Prolific exported.")
    erased = panel_statuses.erase_returned(study, cast(IO[bytes], request.FILES["file"]))
    messages.success(request, f"Erased the answers of {_listed(erased)}.")


@researcher
def erase(request: HttpRequest, pk: int) -> HttpResponse:
    volunteer = get_object_or_404(Volunteer, pk=pk, study__in=Study.objects.all())
    record = reverse("dashboard:volunteer_record", args=[pk])
    lost = "They are erased for good, as if the volunteer had withdrawn. Do this only at the volunteer’s request."
    answers = f"the answers of {volunteer}"
    return confirm_deletion(request, answers, lambda _: withdraw(volunteer), lost=lost, back=record, then=record)


@researcher
@require_POST
def exclude(request: HttpRequest, pk: int) -> HttpResponse:
    volunteer = get_object_or_404(Volunteer, pk=pk, study__in=Study.objects.all())
    change = exclusions.reinstate if request.POST.get("excluded") == "0" else exclusions.exclude
    with errors_as_messages(request):
        change(volunteer, reason=request.POST.get("reason", ""), by=request.user.get_username())
    return redirect("dashboard:volunteer_record", pk)


@button
def invite(request: HttpRequest, study: Study) -> None:
    make_invitations(study, count=whole_number(request.POST.get("count")) or 0)
    messages.success(request, "The invitations are ready to download.")


@researcher
def invitations(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = get_object_or_404(Study, pk=pk)
    rows = ((invitation_link(request, each.token), each.used) for each in study.invitations.all())
    return download(RowStream(["link", "used"], rows).export("csv"), f"{study} invitations")


def _listed(volunteers: list[Volunteer]) -> str:
    return ", ".join(map(str, volunteers)) or "nobody"
